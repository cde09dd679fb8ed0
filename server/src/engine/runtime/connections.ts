import type { Endpoint, OpenOptions, SessionOptions } from '../../db/common/connector';
import { breakdownOf } from '../../db/common/database-failure';
import type { Session } from '../../db/common/session';
import { SharedResources } from '../../db/common/shared-resources';
import type { Source } from '../../db/common/source';
import { openSession, openSource } from '../../db/connect';
import { capabilitiesOf } from '../../db/registry';
import { retrying, type Retry } from './retry';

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

interface ConnectionOptions extends Pick<SessionOptions, 'create'> {
  /** Is told of each session that is opened to be written in. */
  enlist?(session: Session): Promise<void>;
}

/** A job's connections. Aborting the job cancels what they are doing. */
export class Connections {
  readonly sources: Pool<Source>;
  readonly targets: Pool<Session>;
  readonly shared = new SharedResources();

  constructor(
    private readonly context: Retry['context'],
    private readonly options: ConnectionOptions = { create: 'yes' },
  ) {
    this.sources = new Pool((endpoint) => openSource(endpoint, { signal: context.signal, shared: this.shared }));
    this.targets = new Pool((endpoint) => this.open(endpoint));
  }

  /** A session outside the pool, which the caller closes. */
  async open(endpoint: Endpoint, { signal }: OpenOptions = this.context): Promise<Session> {
    const { create, enlist } = this.options;
    const session = await openSession(endpoint, { signal, create });
    try {
      if (!capabilitiesOf(endpoint).singleSession) await enlist?.(session);
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** For what only reads, and may be the job's first contact with the source. It is tried again if need be. */
  inspect<T>(endpoint: Endpoint, read: (source: Source) => Promise<T>): Promise<T> {
    const retry = { context: this.context, name: endpoint.name, firstContact: true };
    return retrying(retry, () =>
      this.sources.use(endpoint, (source) => {
        // A source connects again by itself, and may then find that the server has gone.
        retry.firstContact = false;
        return read(source);
      }),
    );
  }

  /** Lends a source and a session of the target. */
  between<T>(source: Endpoint, target: Endpoint, work: (source: Source, target: Session) => Promise<T>): Promise<T> {
    return this.sources.use(source, (opened) => this.targets.use(target, (session) => work(opened, session)));
  }

  async close(): Promise<void> {
    await Promise.all([this.sources.close(), this.targets.close()]).finally(() => this.shared.close());
  }
}

/** For work outside a run, which has connections of its own. */
export async function withConnections<T>(
  context: Retry['context'],
  create: SessionOptions['create'],
  work: (connections: Connections) => Promise<T>,
): Promise<T> {
  const connections = new Connections(context, { create });
  try {
    return await work(connections);
  } finally {
    await connections.close();
  }
}
