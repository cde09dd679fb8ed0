import { openSource } from '../db/connect';
import { breakdownOf } from '../db/database-failure';
import type { Endpoint } from '../db/endpoint';
import type { Session } from '../db/session';
import type { Source } from '../db/source';
import type { JobContext } from './context';
import { retrying } from './retry/retrying';
import { openEnlisted } from './units';

/** Lends connections out one borrower at a time, and keeps those that came back healthy for the next. */
class Pool<Connection extends { usable?: boolean; close(): Promise<void> }> {
  private readonly idle = new Map<string, Connection[]>();

  constructor(private readonly open: (endpoint: Endpoint) => Promise<Connection>) {}

  async use<T>(endpoint: Endpoint, work: (connection: Connection) => Promise<T>): Promise<T> {
    const idle = this.idle.get(endpoint.name) ?? [];
    this.idle.set(endpoint.name, idle);
    while (idle.at(-1)?.usable === false) await idle.pop()?.close();
    const connection = idle.pop() ?? (await this.open(endpoint));
    try {
      const result = await work(connection);
      idle.push(connection);
      return result;
    } catch (error) {
      // What broke one has most likely broken the idle ones, and each would cost an attempt to find that out.
      const suspects = breakdownOf(error) ? idle.splice(0) : [];
      await Promise.all([connection, ...suspects].map((suspect) => suspect.close()));
      throw error;
    }
  }

  async close(): Promise<void> {
    const connections = [...this.idle.values()].flat();
    this.idle.clear();
    await Promise.all(connections.map((connection) => connection.close()));
  }
}

/** A job's connections. Aborting the job cancels what they are doing. A `patient` job retries its surveys. */
export class Connections {
  readonly sources: Pool<Source>;
  readonly targets: Pool<Session>;

  constructor(
    signal: AbortSignal,
    create: 'yes' | 'in-memory' = 'yes',
    private readonly patient?: Pick<JobContext, 'signal' | 'emit' | 'enlist'>,
  ) {
    this.sources = new Pool((endpoint) => openSource(endpoint, { signal }));
    this.targets = new Pool((endpoint) => openEnlisted(endpoint, { signal, create }, patient));
  }

  /** For what only reads, and may be the job's first contact with the source. */
  survey<T>(endpoint: Endpoint, read: (source: Source) => Promise<T>): Promise<T> {
    const attempt = (): Promise<T> => this.sources.use(endpoint, read);
    return this.patient
      ? retrying({ context: this.patient, name: endpoint.name, firstContact: true }, attempt)
      : attempt();
  }

  async close(): Promise<void> {
    await Promise.all([this.sources.close(), this.targets.close()]);
  }
}
