import { createHash } from 'node:crypto';
import type { ChangeLog } from '../common/change-log';
import type { DescribedQuery, ObjectMetadata } from '../common/metadata';
import { relationsOf } from '../common/queries';
import type { Description, Reading, ReadRequest, Source } from '../common/source';
import type { ObjectStructure } from '../common/structure';
import type { UpdateRules } from '../common/updates';
import { closedFailure } from '../common/connection-failures';
import { BinaryLog } from './binary-log';
import { withSummaryFields } from './checksums';
import { Connection } from './connection';
import { describe } from './describe';
import { describeQuery } from './describe-query';
import { describeStructures } from './describe-structures';
import type { MysqlEndpoint } from './endpoint';
import { blindSpotOfObject, openTransactions, type OpenTransactions } from './open-transactions';
import { BEGIN_SNAPSHOT, prepareRead } from './prepare-read';
import { quoteName } from './quote';
import { UTC } from './read-zone';
import { RowStream } from './row-stream';
import { applyHints, runPrescript, undoHints } from './tuning';
import { withUncommittedStamps } from './uncommitted-stamps';
import { describeUpdateRules } from './update-rules';

/** An older look at the open transactions is as safe as a new one, and spares the wait for InnoDB's cache. */
const LOOK_LASTS_MS = 1000;

export class MysqlSource implements Source {
  private closed = false;
  private holdsSnapshot = false;
  private isReading = false;
  private lastLook: { at: number; open: OpenTransactions } | undefined;

  private constructor(
    private connection: Connection,
    private readonly connect: () => Promise<Connection>,
  ) {}

  static async open(endpoint: MysqlEndpoint, signal?: AbortSignal): Promise<MysqlSource> {
    const connect = (): Promise<Connection> => Connection.open(endpoint, signal);
    return new MysqlSource(await connect(), connect);
  }

  /** MySQL keeps a UUID with its data. MariaDB has none, so it is known by where it says that it runs. */
  async identity(): Promise<string> {
    const connection = await this.connected();
    const [uuid] = await connection.run("show global variables where variable_name = 'server_uuid'");
    const server = uuid?.Value ?? (await connection.value("select concat_ws(':', @@hostname, @@port, @@datadir)"));
    const digest = createHash('sha256').update(server).digest('hex').slice(0, 16);
    return `mysql:${digest}/${await connection.value('select database()')}`;
  }

  async describe(): Promise<Description> {
    return describe(await this.connected());
  }

  async describeQuery(sql: string, { metadata }: Description): Promise<DescribedQuery> {
    const names = metadata.objects.map(({ name }) => name);
    return describeQuery(await this.connected(), sql, names);
  }

  async structures(): Promise<ObjectStructure[]> {
    return describeStructures(await this.connected());
  }

  async updateRules(): Promise<UpdateRules[]> {
    return describeUpdateRules(await this.connected());
  }

  async holdSnapshot(objects: ObjectMetadata[], prescript?: string): Promise<void> {
    const connection = await this.connected();
    this.holdsSnapshot = true;
    if (prescript !== undefined) await runPrescript(connection, prescript);
    await connection.run(BEGIN_SNAPSHOT);
    // From here on, none of them can be altered or emptied.
    for (const { name } of objects.flatMap(relationsOf))
      await connection.run(`select 1 from ${quoteName(name)} limit 0`);
  }

  async read<T>(request: ReadRequest, consume: (reading: Reading) => Promise<T>): Promise<T> {
    const connection = await this.connected();
    const { isReading } = this;
    const inSnapshot = this.holdsSnapshot || isReading;
    try {
      this.isReading = true;
      const open = request.watermark && !isReading ? await this.clockOf(connection, request) : undefined;
      if (!inSnapshot) await connection.run(BEGIN_SNAPSHOT);
      await applyHints(connection, request.hints);
      const { statement, now } = await prepareRead(connection, request);
      const stream = new RowStream(
        connection,
        request.checksums || request.bitmap ? withSummaryFields(request) : request,
      );
      return await consume({
        format: 'text',
        data: stream.read(statement),
        rowsSoFar: () => stream.rows,
        statement,
        clock: open && { ...open, now },
        hash: 'sha256',
        warnings: stream.warnings,
      });
    } finally {
      this.isReading = isReading;
      if (!connection.busy) connection.resume();
      if (!inSnapshot || connection.busy) await connection.abandon();
      await undoHints(connection, request.hints).catch(() => connection.close());
      await connection.run(`set time_zone = '${UTC}', group_concat_max_len = default`).catch(() => connection.close());
    }
  }

  changeLog(): ChangeLog {
    return new BinaryLog({ session: () => this.connected(), connect: this.connect, identity: () => this.identity() });
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.connection.close();
  }

  private async clockOf(connection: Connection, request: ReadRequest): Promise<OpenTransactions> {
    if (!this.lastLook || performance.now() - this.lastLook.at > LOOK_LASTS_MS) {
      this.lastLook = { open: await openTransactions(connection), at: performance.now() };
    }
    const open = await withUncommittedStamps(connection, request, this.lastLook.open);
    return { ...open, blindSpot: (await blindSpotOfObject(connection, request.object, open)) ?? open.blindSpot };
  }

  /** A read that was cut short costs the connection, which must not stop the next object. */
  private async connected(): Promise<Connection> {
    if (this.closed) throw closedFailure(this.connection.name);
    if (!this.connection.usable && !this.holdsSnapshot && !this.isReading) this.connection = await this.connect();
    return this.connection;
  }
}
