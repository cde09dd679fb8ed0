import { DatabaseError, Query, type Client, type QueryArrayConfig, type QueryArrayResult } from 'pg';
import type { Failure } from '../../../protocol/failure';
import { Abandoned } from '../../common/abandoned';
import { peerTimeoutMs } from '../../common/peer-timeout';
import type { QueryOptions, Value } from '../../common/session';
import { abandon, columnsOf, onlyRow, type Answer, type Connection } from '../common/connection';
import { cancelledFailure, closedFailure, lostFailure, statementFailure } from '../../common/connection-failures';
import { BUILT_INS_ONLY, COMMON_SETTINGS, TARGET_SETTINGS, type Settings } from '../common/settings';
import type { Address } from './addresses';
import { terminate, type Backend } from './backend';
import { requestCancel } from './cancel';
import { connect, type Line } from './connect';
import type { PostgresEndpoint } from './endpoint';
import { ConnectionHeartbeat, type Owner } from './heartbeat';
import { protocolOf, socketOf } from './pg-internals';
import { isPooledCondition, requireOwnSession, statementPoolingFailure } from './pooler';
import { setUp, type SessionFacts } from './set-up';
import type { Use } from './versions';

const GOODBYE_MS = 2000;
/** A pooler can be told not to clean a session before it lends it again. */
const CLEAN_SESSION = 'discard all';

const READER_SETTINGS = { ...COMMON_SETTINGS, default_transaction_read_only: 'on' };
/** Only the login's own role is sure to see its sessions. */
const ASIDE_SETTINGS = { ...READER_SETTINGS, search_path: BUILT_INS_ONLY, role: 'none' };

const abandoned = new Abandoned<Backend>();

export class ServerConnection implements Connection {
  readonly name: string;
  readonly heartbeat: ConnectionHeartbeat;
  /** Why it can no longer be used. */
  private ended: Failure | undefined;
  private turns: Promise<unknown> = Promise.resolve();
  /** The names of the prepared statements, by their text. */
  private readonly prepared = new Map<string, string>();
  /** A statement is running. */
  busy = false;
  private facts: SessionFacts | undefined;
  private knownIdentity: string | undefined;
  private holdsPooledSession = false;
  private readonly onAbort = (): void => this.cut(cancelledFailure(this.name));

  private constructor(
    private readonly endpoint: PostgresEndpoint,
    private readonly line: Line,
    private readonly signal?: AbortSignal,
  ) {
    const { client } = line;
    this.name = endpoint.name;
    const giveUp = (error: Error): void => this.lose(error);
    const owner: Owner = {
      client,
      giveUp,
      ping: () => this.ping(),
      openAside: (until) => this.openAside(until),
      tryLogin: async (until) => (await this.dialAside(until)).close(),
    };
    this.heartbeat = new ConnectionHeartbeat(owner, peerTimeoutMs(endpoint));
    client.on('error', giveUp);
    signal?.addEventListener('abort', this.onAbort);
    if (signal?.aborted) this.onAbort();
  }

  static async open(endpoint: PostgresEndpoint, use: Use, signal?: AbortSignal): Promise<ServerConnection> {
    const connection = new ServerConnection(endpoint, await connect(endpoint, signal), signal);
    try {
      connection.facts = await connection.setUp(use, use === 'source' ? READER_SETTINGS : TARGET_SETTINGS);
      connection.heartbeat.backend = connection.facts.backend;
      await abandoned.endAll(connection.server, connection, (backend) => terminate(connection, backend));
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  get usable(): boolean {
    return this.ended === undefined;
  }

  get address(): Address {
    return this.line.address;
  }

  /** Its `server_version_num`. */
  get version(): number {
    return this.facts?.version ?? 0;
  }

  /** Its `server_encoding`. */
  get encoding(): string {
    return this.facts?.encoding ?? 'UTF8';
  }

  async run(sql: string, parameters: Value[] = [], options?: QueryOptions): Promise<Answer> {
    if (this.preamble() !== '') {
      await this.runAll('begin');
      return this.run(sql, parameters).finally(() => abandon(this));
    }
    // A pooler may lend a session in which another run has given the same name to another statement.
    const prepare = options?.prepare && this.heartbeat.isDirect;
    if (prepare && !this.prepared.has(sql)) this.prepared.set(sql, `tidemark_${this.prepared.size}`);
    const name = prepare ? this.prepared.get(sql) : undefined;
    // The extended protocol takes no more than one statement.
    const query = { name, text: sql, values: parameters, rowMode: 'array' as const, queryMode: 'extended' };
    if (options?.dropRows) return this.inTurn((client) => withoutRows(client, query));
    return this.inTurn(async (client) => answerOf(await client.query<Value[]>(query)));
  }

  runAll(sql: string): Promise<Answer> {
    return this.inTurn(async (client) =>
      answerOf(await client.query<Value[]>({ text: this.preamble() + sql, rowMode: 'array' })),
    );
  }

  /** Runs `work` once the client is free, and explains its errors. */
  async inTurn<T>(work: (client: Client) => Promise<T>): Promise<T> {
    const { client, release } = await this.takeTurn();
    try {
      return await work(client);
    } catch (error) {
      const failure = this.explain(error);
      // An error comes before the word on whether a transaction is still open, which `preamble` goes by.
      if (this.facts?.preamble && !this.ended) await client.query('').catch(() => undefined);
      throw failure;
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
    this.heartbeat.beginTurn();
    const release = (): void => {
      this.heartbeat.endTurn();
      this.busy = false;
      next();
    };
    return { client: this.line.client, release };
  }

  explain(error: unknown): Failure {
    // The server's last word arrives before its socket closes.
    const fatal =
      error instanceof DatabaseError && (/^(FATAL|PANIC)$/.test(error.severity ?? '') || /^57P/.test(error.code ?? ''));
    if (fatal) this.lose(error);
    return this.ended ?? statementFailure(this.name, error);
  }

  async identity(): Promise<string> {
    return (this.knownIdentity ??= await this.readIdentity());
  }

  /** The cluster's own number survives a change of address, and a database made anew has another oid. */
  private async readIdentity(): Promise<string> {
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
    const reason = (this.ended = closedFailure(this.name));
    this.heartbeat.stop();
    this.signal?.removeEventListener('abort', this.onAbort);
    const timer = setTimeout(() => this.end(reason), Math.min(GOODBYE_MS, peerTimeoutMs(this.endpoint) / 4));
    if (this.holdsPooledSession) await this.line.client.query(CLEAN_SESSION).catch(() => undefined);
    await this.line.client.end();
    clearTimeout(timer);
  }

  private get server(): string {
    const { via: host, port, user } = this.line.address;
    return JSON.stringify([host, port, user]);
  }

  /** Nothing is left in a session behind a pooler, unless a target has found that session to be its own. */
  private async setUp(use: Use, settings: Settings): Promise<SessionFacts> {
    const asked = { use, settings, timeoutMs: peerTimeoutMs(this.endpoint) };
    const facts = await setUp(this, { ...asked, isShared: isPooledCondition(this.line.key?.processID) });
    if (use === 'source' || facts.preamble === undefined) return facts;
    await requireOwnSession(`${this.server}/${this.line.address.database}`, this, () => this.dialAside(this.signal));
    this.holdsPooledSession = true;
    return setUp(this, { ...asked, isShared: 'false' });
  }

  /** It is watched too, but having no backend it asks nobody in its turn. */
  private async openAside(signal: AbortSignal): Promise<Connection> {
    const aside = await this.dialAside(signal);
    try {
      const timeoutMs = peerTimeoutMs(this.endpoint);
      aside.holdsPooledSession = this.holdsPooledSession;
      await setUp(aside, { use: 'source', settings: ASIDE_SETTINGS, timeoutMs, isShared: 'false' });
      return aside;
    } catch (error) {
      await aside.close();
      throw error;
    }
  }

  private async dialAside(signal?: AbortSignal): Promise<ServerConnection> {
    return new ServerConnection(this.endpoint, await connect(this.endpoint, signal, this.line.address), signal);
  }

  /** It takes no snapshot and works in a failed transaction. Whoever comes next waits for it, as for any turn. */
  private ping(): void {
    this.turns = this.turns.then(() => this.line.client.query('')).catch((error: unknown) => this.explain(error));
  }

  /** What must come first in the next statement, if that begins a transaction in a session that others use too. */
  private preamble(): string {
    return this.line.client.getTransactionStatus() === 'I' ? (this.facts?.preamble ?? '') : '';
  }

  private cut(reason: Failure): void {
    // A pooler hangs up on a session whose client left in mid-statement, whereas a request to cancel could arrive when
    // the session is another client's.
    const endsUnasked = !this.heartbeat.isDirect && (this.facts?.checksClient ?? true);
    if (this.busy && !this.ended && this.line.key && !endsUnasked) requestCancel(this.line.address, this.line.key);
    // Unawaited: the pooler either runs it, or drops a session that it finds unfinished.
    if (this.holdsPooledSession && !this.busy && !this.ended) protocolOf(this.line.client).query(CLEAN_SESSION);
    this.end(reason);
  }

  private lose(error: unknown): void {
    this.end(statementPoolingFailure(this.name, error) ?? lostFailure(this.name, error));
  }

  private end(reason: Failure): void {
    this.ended ??= reason;
    const { backend } = this.heartbeat;
    // Behind a pooler, the session may be another client's by the time that it would be ended.
    if (backend && this.heartbeat.isDirect) abandoned.add(this.server, backend);
    this.heartbeat.stop();
    this.signal?.removeEventListener('abort', this.onAbort);
    socketOf(this.line.client).destroy();
  }
}

/** pg keeps no row that has a listener. */
function withoutRows(client: Client, config: QueryArrayConfig): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const query = client.query(new Query(config));
    query.on('row', () => undefined).on('error', reject);
    query.on('end', (result) => resolve(answerOf(result as QueryArrayResult<Value[]>)));
  });
}

/** pg answers several statements with an array, which its types do not say. */
function answerOf(results: QueryArrayResult<Value[]> | QueryArrayResult<Value[]>[]): Answer {
  const last = Array.isArray(results) ? results.at(-1) : results;
  const rows = last?.rows ?? [];
  return { ...columnsOf(last?.fields ?? []), rows, count: last?.rowCount ?? rows.length, command: last?.command ?? '' };
}
