/** Sessions that this process dropped with no goodbye. A server that never heard of that keeps their locks. */
export class Abandoned<Session> {
  private readonly byServer = new Map<string, Set<Session>>();

  add(server: string, session: Session): void {
    this.byServer.set(server, (this.byServer.get(server) ?? new Set<Session>()).add(session));
  }

  /** Ends each through a new connection. One is kept for the next only if this connection breaks as well. */
  async endAll(server: string, over: { usable: boolean }, end: (session: Session) => Promise<unknown>): Promise<void> {
    const sessions = this.byServer.get(server);
    for (const session of sessions ?? []) {
      await end(session).catch((error: unknown) => {
        if (!over.usable) throw error;
      });
      sessions?.delete(session);
    }
  }
}
