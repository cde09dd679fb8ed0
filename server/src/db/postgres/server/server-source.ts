import type { ChangeLog } from '../../common/change-log';
import { closedFailure } from '../../common/connection-failures';
import type { DescribedQuery, ObjectMetadata } from '../../common/metadata';
import type { Description, Reading, ReadRequest, Source } from '../../common/source';
import type { ObjectStructure } from '../../common/structure';
import type { UpdateRules } from '../../common/updates';
import { describeQuery } from '../common/describe-query';
import { describeUpdateRules } from '../common/update-rules';
import { greatestWatermark } from '../common/binary-values';
import { abandon } from '../common/connection';
import { describe } from '../common/describe';
import { describeStructures } from '../common/describe-structures';
import { prepareRead } from '../common/prepare-read';
import { counted, rowCounter } from '../common/row-counter';
import { runPrescript } from '../common/tuning';
import { copyOut } from './copy-out';
import type { PostgresEndpoint } from './endpoint';
import { SlotLog } from './log-slot';
import { openTransactions } from './open-transactions';
import { ServerConnection } from './server-connection';
import { serverState } from './server-state';
import { BEGIN_SNAPSHOT, beginSharedSnapshot, beginSnapshot } from './snapshot';
import { copyOutLeniently, hasStrayBytes } from './stray-bytes';
import { explainRefusal, unsafeInBinary } from './versions';
import { trackWrites } from './writes';

export class ServerSource implements Source {
  private closed = false;
  private holdsSnapshot = false;
  private isReading = false;

  private constructor(
    private connection: ServerConnection,
    private readonly connect: () => Promise<ServerConnection>,
  ) {}

  static async open(endpoint: PostgresEndpoint, signal?: AbortSignal): Promise<ServerSource> {
    const connect = (): Promise<ServerConnection> => ServerConnection.open(endpoint, 'source', signal);
    return new ServerSource(await connect(), connect);
  }

  async identity(): Promise<string> {
    return (await this.connected()).identity();
  }

  describe(): Promise<Description> {
    return this.undone(async (connection) => {
      const server = await serverState(connection, connection.address, BEGIN_SNAPSHOT);
      return { ...(await describe(connection, 'postgres')), server };
    });
  }

  describeQuery(sql: string): Promise<DescribedQuery> {
    return this.undone(async (connection) => {
      await connection.runAll(BEGIN_SNAPSHOT);
      return describeQuery(connection, sql);
    });
  }

  structures(): Promise<ObjectStructure[]> {
    return this.undone(async (connection) => {
      await connection.runAll(BEGIN_SNAPSHOT);
      return describeStructures(connection);
    });
  }

  updateRules(): Promise<UpdateRules[]> {
    return this.undone(async (connection) => {
      await connection.runAll(BEGIN_SNAPSHOT);
      return describeUpdateRules(connection);
    });
  }

  async holdSnapshot(objects: ObjectMetadata[], prescript?: string): Promise<void> {
    const connection = await this.connected();
    this.holdsSnapshot = true;
    // After its first query a transaction cannot be made writable; and this one is never committed.
    await beginSharedSnapshot(connection, objects);
    await runPrescript((sql) => connection.run(sql), prescript);
  }

  async read<T>(asked: ReadRequest, consume: (reading: Reading) => Promise<T>): Promise<T> {
    const connection = await this.connected();
    const unsafe = unsafeInBinary(asked, connection.version);
    const request: ReadRequest = unsafe.length > 0 ? { ...asked, format: 'text', preferredOrder: undefined } : asked;
    const { isReading } = this;
    const inSnapshot = this.holdsSnapshot || isReading;
    try {
      this.isReading = true;
      const open = request.watermark && !isReading ? await openTransactions(connection, request.object) : undefined;
      await (inSnapshot ? connection.runAll('savepoint reading') : beginSnapshot(connection, request));
      const writesOf = request.tracksWrites ? await trackWrites(connection, request.object) : undefined;
      const { now, from, ...prepared } = await prepareRead(connection, request);
      const { statement } = prepared;
      const isLenient = await hasStrayBytes(connection, request, statement);
      const format = isLenient ? 'text' : request.format;
      const greatest = greatestWatermark({ ...request, format });
      const counter = rowCounter(format, greatest);
      const rows = isLenient
        ? copyOutLeniently(connection, request, statement)
        : copyOut(connection, statement, `format ${format}`);
      const data = counted(rows, counter);
      const clock = open && { ...open, now };
      return await consume({
        ...prepared,
        format,
        data,
        rowsSoFar: () => counter.rows,
        clock,
        writes: writesOf?.(from),
        hash: 'postgres',
        greatest: greatest && (() => greatest.constant()),
      });
    } catch (error) {
      throw explainRefusal(error, unsafe);
    } finally {
      this.isReading = isReading;
      const undo = inSnapshot ? 'rollback to reading; release reading' : 'rollback';
      await (connection.busy ? connection.close() : abandon(connection, undo));
    }
  }

  changeLog(reader: string): ChangeLog {
    return new SlotLog(() => this.connected(), reader);
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.connection.close();
  }

  /** Rolls back the transaction that `work` begins. */
  private async undone<T>(work: (connection: ServerConnection) => Promise<T>): Promise<T> {
    const connection = await this.connected();
    try {
      return await work(connection);
    } finally {
      await abandon(connection);
    }
  }

  /** A read that was cut short costs the connection, which must not stop the next object. */
  private async connected(): Promise<ServerConnection> {
    if (this.closed) throw closedFailure(this.connection.name);
    if (!this.connection.usable && !this.holdsSnapshot && !this.isReading) this.connection = await this.connect();
    return this.connection;
  }
}
