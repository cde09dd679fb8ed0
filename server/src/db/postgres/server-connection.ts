import { DatabaseError, type Client, type QueryArrayResult } from 'pg';
import type { Failure } from '../../protocol/failure';
import type { PostgresEndpoint } from '../endpoint';
import { onlyRow, type Answer, type Connection } from '../pgsql/connection';
import { cancelledFailure, closedFailure, lostFailure, statementFailure } from '../pgsql/failures';
import { pinStatement, type Settings } from '../pgsql/settings';
import type { Value } from '../session';
import { requestCancel } from './cancel';
import { dial, type Line } from './dial';

const GOODBYE_MS = 2000;

export class ServerConnection implements Connection {
  /** Why it can no longer be used. */
  private ended: Failure | undefined;
  private turns: Promise<unknown> = Promise.resolve();
  /** A statement is running. */
  busy = false;
  private readonly onAbort = (): void => this.cut(cancelledFailure(this.name));

  private constructor(
    readonly name: string,
    private readonly line: Line,
    private readonly signal?: AbortSignal,
  ) {
    line.client.on('error', (error) => this.end(lostFailure(name, error)));
    signal?.addEventListener('abort', this.onAbort);
    if (signal?.aborted) this.onAbort();
  }

  static async open(endpoint: PostgresEndpoint, settings: Settings, signal?: AbortSignal): Promise<ServerConnection> {
    const connection = new ServerConnection(endpoint.name, await dial(endpoint, signal), signal);
    try {
      await connection.runAll(pinStatement(settings));
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  get usable(): boolean {
    return this.ended === undefined;
  }

  run(sql: string, parameters: Value[] = []): Promise<Answer> {
    // The extended protocol takes no more than one statement.
    const query = { text: sql, values: parameters, rowMode: 'array' as const, queryMode: 'extended' };
    return this.inTurn(async (client) => answerOf(await client.query<Value[]>(query)));
  }

  runAll(sql: string): Promise<Answer> {
    return this.inTurn(async (client) => answerOf(await client.query<Value[]>({ text: sql, rowMode: 'array' })));
  }

  /** Runs `work` once the client is free, and explains its errors. */
  async inTurn<T>(work: (client: Client) => Promise<T>): Promise<T> {
    const { client, release } = await this.takeTurn();
    try {
      return await work(client);
    } catch (error) {
      throw this.explain(error);
    } finally {
      release();
    }
  }

  async takeTurn(): Promise<{ client: Client; release: () => void }> {
    const previous = this.turns;
    let next = (): void => undefined;
    this.turns = new Promise<void>((resolve) => (next = resolve));
    if (!this.ended) await previous;
    if (this.ended) {
      next();
      throw this.ended;
    }
    this.busy = true;
    const release = (): void => {
      this.busy = false;
      next();
    };
    return { client: this.line.client, release };
  }

  explain(error: unknown): Failure {
    // The server's last word arrives before its socket closes.
    const fatal = error instanceof DatabaseError && (error.severity === 'FATAL' || /^57P/.test(error.code ?? ''));
    if (fatal) this.end(lostFailure(this.name, error));
    return this.ended ?? statementFailure(this.name, error);
  }

  /** The cluster's own number survives a change of address or a failover, and a database made anew has another oid. */
  async identity(): Promise<string> {
    const { oid, allowed } = onlyRow<{ oid: string; allowed: string }>(
      await this.run(`select oid, pg_catalog.has_function_privilege('pg_catalog.pg_control_system()', 'execute') allowed
        from pg_catalog.pg_database where datname = pg_catalog.current_database()`),
    );
    if (allowed !== 't') return `postgres:${this.line.address.host}:${this.line.address.port}/${oid}`;
    const cluster = await this.run('select system_identifier as id from pg_catalog.pg_control_system()');
    return `postgres:${onlyRow<{ id: string }>(cluster).id}/${oid}`;
  }

  async close(): Promise<void> {
    if (this.ended) return;
    if (this.busy) return this.cut(closedFailure(this.name));
    this.ended = closedFailure(this.name);
    this.signal?.removeEventListener('abort', this.onAbort);
    const timer = setTimeout(() => this.line.client.connection.stream.destroy(), GOODBYE_MS);
    await this.line.client.end();
    clearTimeout(timer);
  }

  private cut(reason: Failure): void {
    if (this.busy && !this.ended && this.line.key) requestCancel(this.line.address, this.line.key);
    this.end(reason);
  }

  private end(reason: Failure): void {
    this.ended ??= reason;
    this.signal?.removeEventListener('abort', this.onAbort);
    this.line.client.connection.stream.destroy();
  }
}

/** pg answers several statements with an array, which its types do not say. */
function answerOf(results: QueryArrayResult<Value[]> | QueryArrayResult<Value[]>[]): Answer {
  const last = Array.isArray(results) ? results.at(-1) : results;
  const rows = last?.rows ?? [];
  const columns = last?.fields.map((field) => field.name) ?? [];
  return { columns, rows, count: last?.rowCount ?? rows.length, command: last?.command ?? '' };
}
