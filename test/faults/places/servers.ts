type Start<T> = (servers: Servers) => Promise<[server: T, remove: () => Promise<void> | void]>;

/** Starts each server when it is first asked for, and keeps it. */
export class Servers {
  /** For those that are never crashed, and that all lanes can therefore share. */
  readonly shared: Servers;
  private readonly started = new Map<Start<unknown>, ReturnType<Start<unknown>>>();

  constructor(shared?: Servers) {
    this.shared = shared ?? this;
  }

  async get<T>(start: Start<T>): Promise<T> {
    if (!this.started.has(start)) this.started.set(start, start(this));
    return (await this.started.get(start))?.[0] as T;
  }

  /** The next `get` starts anew. */
  async remove(): Promise<void> {
    const all = [...this.started.values()];
    this.started.clear();
    await Promise.allSettled(all.map(async (started) => (await started)[1]()));
  }
}

/** Names a way to start a server, by which `Servers` then knows it. */
export const starter = <T>(start: Start<T>): Start<T> => start;
