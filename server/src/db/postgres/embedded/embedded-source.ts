import type { DescribedQuery, ObjectMetadata } from '../../common/metadata';
import type { Description, Reading, ReadRequest, Source } from '../../common/source';
import type { ObjectStructure } from '../../common/structure';
import type { UpdateRules } from '../../common/updates';
import { describeQuery } from '../common/describe-query';
import { describeUpdateRules } from '../common/update-rules';
import { baseTableFacts, baseTablesQuery } from '../common/base-tables';
import { abandon, onlyRow } from '../common/connection';
import { describe } from '../common/describe';
import { describeStructures } from '../common/describe-structures';
import { prepareRead, type PreparedRead } from '../common/prepare-read';
import { counted, rowCounter } from '../common/row-counter';
import { copyOutStatement } from '../common/session';
import { runPrescript } from '../common/tuning';
import type { EmbeddedConnection } from './embedded-connection';
import { Spool } from './spool';

/** The database has one session, which the target may need too. So a read is finished, into a file, before it is used. */
export class EmbeddedSource implements Source {
  private prescript: string | undefined;

  constructor(
    private readonly connection: EmbeddedConnection,
    private readonly directory: string,
    private readonly signal?: AbortSignal,
  ) {}

  identity(): Promise<string> {
    return this.connection.identity();
  }

  describe(): Promise<Description> {
    return this.readOnly(() => describe(this.connection, 'embedded'));
  }

  describeQuery(sql: string): Promise<DescribedQuery> {
    return this.readOnly(() => describeQuery(this.connection, sql));
  }

  structures(): Promise<ObjectStructure[]> {
    return this.readOnly(() => describeStructures(this.connection));
  }

  updateRules(): Promise<UpdateRules[]> {
    return this.readOnly(() => describeUpdateRules(this.connection));
  }

  /** No other session can write. The prescript runs with each read, whose rollback keeps it from the session's other users. */
  holdSnapshot(_objects: ObjectMetadata[], prescript?: string): Promise<void> {
    this.prescript = prescript;
    return Promise.resolve();
  }

  read<T>(request: ReadRequest, consume: (reading: Reading) => Promise<T>): Promise<T> {
    return Spool.use(this.connection, this.directory, async (spool) => {
      const { statement, warnings, now } = await this.readOnly(() => this.fill(spool, request));
      const tables = request.watermark && (await this.connection.runAll(baseTablesQuery(request.object)));
      const counter = rowCounter('text');
      const data = counted(spool.contents(this.signal), counter);
      // No other session exists, so no transaction can commit later with an earlier stamp.
      const clock = tables && { ...baseTableFacts(onlyRow(tables)), oldestOpen: now, now };
      return consume({
        format: 'text',
        data,
        rowsSoFar: () => counter.rows,
        statement,
        clock,
        hash: 'postgres',
        warnings,
      });
    });
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private async fill(spool: Spool, request: ReadRequest): Promise<PreparedRead> {
    await runPrescript((sql) => this.connection.run(sql), this.prescript);
    const prepared = await prepareRead(this.connection, request);
    await spool.fill(copyOutStatement(prepared.statement, 'format text'));
    return prepared;
  }

  /** Rolling back also restores the settings of a target whose transaction this runs in. */
  private async readOnly<T>(work: () => Promise<T>): Promise<T> {
    const nested = this.connection.inTransaction;
    await this.connection.runAll(
      nested ? 'savepoint reading; set local transaction_read_only = on' : 'begin read only',
    );
    try {
      return await work();
    } finally {
      await abandon(this.connection, nested ? 'rollback to reading; release reading' : 'rollback');
    }
  }
}
