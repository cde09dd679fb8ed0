import type { EventEmitter } from 'node:events';
import type { Failure } from '../../protocol/failure';
import { Abandoned } from '../common/abandoned';
import { errorNumber } from '../common/database-failure';
import { peerTimeoutMs } from '../common/peer-timeout';
import { PeerWatch, type Verdict } from '../common/peer-watch';
import type { Value } from '../common/session';
import { cancelledFailure, closedFailure, lostFailure } from '../common/connection-failures';
import { connect, type Line } from './connect';
import type { MysqlEndpoint } from './endpoint';
import { endsConnection, statementFailure } from './failures';
import { hangUp, kill } from './hang-up';
import type { Answer } from './querier';
import { pinSettings } from './settings';
import { examine, ownThread, terminate, type Thread } from './thread';

/** One row as the server sent it: length-prefixed values from `offset` to `end`. Valid only during the call. */
export interface RowPacket {
  buffer: Buffer;
  offset: number;
  end: number;
  isEOF(): boolean;
}

/** A step of mysql2's state machine for a query: it takes a packet and gives the next step. */
type Step = (packet: RowPacket, connection: unknown) => Step | null;

/** A command of the protocol that mysql2 lacks, in the shape of its own. */
export interface Command extends EventEmitter {
  start(packet: unknown, connection: unknown): unknown;
}

const abandoned = new Abandoned<Thread>();

/** A read-only session with pinned settings. It runs one statement at a time. */
export class Connection {
  /** Why it can no longer be used. */
  private ended: Failure | undefined;
  private readonly waiting = new Set<(reason: Failure) => void>();
  private readonly watch: PeerWatch;
  private thread: Thread | undefined;
  private paused = false;
  private readonly onAbort = (): void => this.cut(cancelledFailure(this.name));

  private constructor(
    private readonly endpoint: MysqlEndpoint,
    private readonly line: Line,
    private readonly signal?: AbortSignal,
  ) {
    const giveUp = (error: Error): void => this.end(lostFailure(this.name, error));
    this.watch = new PeerWatch(
      { socket: line.socket, awaitsServer: () => this.busy && !this.paused, ask: (until) => this.ask(until), giveUp },
      peerTimeoutMs(endpoint),
    );
    line.client.on('error', giveUp);
    signal?.addEventListener('abort', this.onAbort);
    if (signal?.aborted) this.onAbort();
  }

  static async open(endpoint: MysqlEndpoint, signal?: AbortSignal): Promise<Connection> {
    const connection = new Connection(endpoint, await connect(endpoint, signal), signal);
    try {
      await pinSettings(connection);
      connection.thread = await ownThread(connection);
      await abandoned.endAll(connection.server, connection, (thread) => terminate(connection, thread));
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  get name(): string {
    return this.endpoint.name;
  }

  get usable(): boolean {
    return this.ended === undefined;
  }

  get busy(): boolean {
    return this.waiting.size > 0;
  }

  answer(sql: string): Promise<Answer> {
    return this.guarded((resolve, fail) => {
      this.line.client.query({ sql, rowsAsArray: true, typeCast: false }, (error, rows, fields = []) => {
        if (error) fail(error);
        else resolve({ fields, rows: Array.isArray(rows) ? (rows as unknown as Answer['rows']) : [] });
      });
    });
  }

  /** As `answer`, but it keeps nothing. */
  eachRow(
    sql: string,
    describe: (fields: Answer['fields']) => void,
    take: (row: Answer['rows'][number]) => void,
  ): Promise<void> {
    return this.guarded((resolve, fail) => {
      const query: EventEmitter = this.line.client.query({ sql, rowsAsArray: true, typeCast: false });
      query.on('fields', (fields?: Answer['fields']) => describe(fields ?? []));
      query.on('result', (row: unknown) => Array.isArray(row) && take(row as Answer['rows'][number]));
      query.on('error', fail).on('end', resolve);
    });
  }

  /** The rows by the names of their columns, each value as text. */
  async run<Row = Record<string, Value>>(sql: string): Promise<Row[]> {
    const { fields, rows } = await this.answer(sql);
    return rows.map(
      (row) => Object.fromEntries(fields.map(({ name }, i) => [name, row[i]?.toString() ?? null])) as Row,
    );
  }

  async value(sql: string): Promise<string> {
    return (await this.answer(sql)).rows[0]?.[0]?.toString() ?? '';
  }

  /** Hands over each row undecoded. mysql2 has no option for that, so its step for a row is replaced. */
  stream(sql: string, take: (row: RowPacket) => void): Promise<void> {
    return this.guarded((resolve, fail) => {
      const query = this.line.client.query({ sql, rowsAsArray: true, typeCast: false });
      const steps = query as unknown as { row: Step };
      const original = steps.row.bind(query);
      const step: Step = (packet, connection) => {
        if (packet.isEOF()) return original(packet, connection);
        try {
          if (this.usable) take(packet);
        } catch (error) {
          this.cut(statementFailure(this.name, error));
        }
        return step;
      };
      steps.row = step;
      query.on('error', fail).on('end', resolve);
    });
  }

  /** Sends the command, and hands over each packet of the answer undecoded. */
  send(command: Command, take: (packet: RowPacket) => void): Promise<void> {
    return this.guarded((resolve, fail) => {
      const start = command.start.bind(command);
      const step: Step = (packet) => {
        if (packet.isEOF()) return null;
        take(packet);
        return step;
      };
      command.start = (packet, connection) => {
        start(packet, connection);
        return step;
      };
      command.on('error', fail).on('end', resolve);
      (this.line.client as unknown as { addCommand(command: Command): void }).addCommand(command);
    });
  }

  pause(): void {
    this.paused = true;
    this.line.client.pause();
  }

  resume(): void {
    this.paused = false;
    if (this.usable) this.line.client.resume();
  }

  /** Ends the transaction; or the connection, if a statement is under way. */
  async abandon(): Promise<void> {
    if (this.busy) return this.close();
    await this.run('rollback').catch(() => this.close());
  }

  async close(): Promise<void> {
    if (this.ended) return;
    if (this.busy) return this.cut(closedFailure(this.name));
    this.ended = closedFailure(this.name);
    this.signal?.removeEventListener('abort', this.onAbort);
    this.watch.stop();
    await hangUp(this.line);
  }

  private get server(): string {
    const { host, port, socket, user } = this.endpoint;
    return JSON.stringify([host, port, socket, user]);
  }

  /** No pooler is in between, which would have made up the id in its greeting. */
  private get isDirect(): boolean {
    return this.thread?.id === String(this.line.client.threadId);
  }

  private async ask(signal: AbortSignal): Promise<Verdict> {
    if (!this.thread) throw new Error('The session has not said who it is.');
    let aside: Connection | undefined;
    try {
      aside = new Connection(this.endpoint, await connect(this.endpoint, signal), signal);
      // A pooler may have no session to spare for the question, or be running the statement in another thread.
      return this.isDirect ? await examine(aside, this.thread) : 'working';
    } catch (error) {
      // A server that refuses, as when it has no connection to spare, is alive all the same.
      if (errorNumber(error) !== undefined) return 'working';
      throw error;
    } finally {
      void aside?.close();
    }
  }

  private guarded<T>(start: (resolve: (value: T) => void, fail: (error: Error) => void) => void): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      if (this.ended) return reject(this.ended);
      this.waiting.add(reject);
      const succeed = (value: T): void => {
        this.waiting.delete(reject);
        resolve(value);
      };
      start(succeed, (error) => {
        if (endsConnection(error)) this.end(lostFailure(this.name, error));
        this.waiting.delete(reject);
        reject(statementFailure(this.name, error));
      });
    });
  }

  private cut(reason: Failure): void {
    // The statement ends by itself at its next write, so a failure to reach the server here is no loss.
    if (this.busy && this.usable && this.thread) kill(this.endpoint, this.line.client.threadId).catch(() => undefined);
    this.end(reason);
  }

  private end(reason: Failure): void {
    this.ended ??= reason;
    // Behind a pooler, the session may be another client's by the time that it would be ended.
    if (this.thread && this.isDirect) abandoned.add(this.server, this.thread);
    this.watch.stop();
    this.signal?.removeEventListener('abort', this.onAbort);
    this.line.socket.destroy();
    for (const reject of this.waiting) reject(this.ended);
    this.waiting.clear();
  }
}
