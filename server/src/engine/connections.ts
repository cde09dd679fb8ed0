import { openSession, openSource } from '../db/connect';
import { breakdownOf } from '../db/database-failure';
import type { Endpoint } from '../db/endpoint';
import type { Session } from '../db/session';
import type { Source } from '../db/source';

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

/** A job's connections. Aborting the job cancels what they are doing. */
export class Connections {
  readonly sources: Pool<Source>;
  readonly targets: Pool<Session>;

  constructor(signal: AbortSignal, create: 'yes' | 'in-memory' = 'yes') {
    this.sources = new Pool((endpoint) => openSource(endpoint, { signal }));
    this.targets = new Pool((endpoint) => openSession(endpoint, { signal, create }));
  }

  async close(): Promise<void> {
    await Promise.all([this.sources.close(), this.targets.close()]);
  }
}
