interface Resource {
  close(): Promise<void>;
}

/** What is costly to make, and can serve all the connections of one run. */
export class SharedResources {
  private readonly made = new Map<string, Promise<Resource>>();

  /** All who use a key ask for the same kind of thing. After a failure, the next to ask makes it anew. */
  get<T extends Resource>(key: string, make: () => Promise<T>): Promise<T> {
    const known = this.made.get(key) as Promise<T> | undefined;
    if (known) return known;
    const making = make();
    this.made.set(key, making);
    making.catch(() => this.made.delete(key));
    return making;
  }

  /** Call it once those connections are closed. */
  async close(): Promise<void> {
    const all = [...this.made.values()];
    this.made.clear();
    await Promise.all(all.map(async (making) => (await making.catch(() => undefined))?.close()));
  }
}
