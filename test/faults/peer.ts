import { setTimeout } from 'node:timers/promises';
import type { RunningCli } from '../support/cli';
import { startPostgres, type PostgresServer, type Side } from '../support/postgres';
import { startProxy, type Link, type TcpProxy } from '../support/proxy';
import { until } from '../support/until';
import type { Fault } from './fault';
import { Traffic } from './traffic';

const TIDEMARKS = `pg_stat_activity where backend_type = 'client backend' and application_name <> 'test'`;

/** A server, and the proxy through which Tidemark reaches it. */
export class Peer {
  readonly traffic: Traffic;

  private constructor(
    readonly server: PostgresServer,
    readonly proxy: TcpProxy,
  ) {
    this.traffic = new Traffic(proxy);
  }

  static async start(side: Side): Promise<Peer> {
    // The operating system outlives the server, so what a commit has written survives with no fsync.
    const server = await startPostgres({ side, settings: { synchronous_commit: 'on', wal_level: 'logical' } });
    return new Peer(server, await startProxy(server.port));
  }

  /** Takes effect before another byte passes on `link`. Resolves when it is over: false if it found nothing to hit. */
  async inflict({ kind, outageMs }: Fault, link: Link, run: RunningCli): Promise<boolean> {
    switch (kind) {
      case 'kill':
      case 'vanish':
        run.kill('SIGKILL');
        return (await run.done).signal === 'SIGKILL';
      case 'cut':
        link.cut();
        return true;
      case 'stall':
        link.stall();
        return true;
      case 'outage':
        this.proxy.stall();
        await Promise.race([setTimeout(outageMs), run.done]);
        this.proxy.resume();
        return true;
      case 'terminate':
        return holding(link, async () => {
          const sql = `select pg_terminate_backend(pid) from ${TIDEMARKS} and client_port = $1`;
          return (await this.server.admin.value(sql, [link.clientPort])) === 't';
        });
      case 'crash':
        await holding(link, () => this.server.kill());
        await this.server.start();
        return true;
    }
  }

  /** As when Tidemark's machine loses power: the server never hears that these connections have ended. */
  abandon(): void {
    for (const link of this.proxy.links) link.stall();
  }

  /** Waits for the commits that reached the server, and leaves all other sessions as they are. */
  async commitsDone(): Promise<void> {
    const committing = [...this.proxy.links].filter((link) => this.traffic.phaseOf(link) === 'in COMMIT');
    const sql = `select count(*) from ${TIDEMARKS} and client_port = any ($1) and state <> 'idle'`;
    const ports = committing.map((link) => link.clientPort);
    await until('the commits under way', async () => (await this.server.admin.value(sql, [ports])) === '0');
  }

  /** Ends a stall, and waits until nothing that the run began can still commit. */
  async settle(deliver: boolean): Promise<void> {
    this.proxy.disarm();
    if (deliver) this.proxy.resume();
    else this.proxy.cut();
    await until('the sessions of a finished run to end', async () => (await this.sessions()).length === 0);
  }

  async sessions(): Promise<string[]> {
    const rows = await this.server.admin.query(`select state, wait_event, left(query, 100) from ${TIDEMARKS}`);
    return rows.map((row) => row.join(' | '));
  }

  async remove(): Promise<void> {
    await this.proxy.close();
    this.server.remove();
  }
}

/** Keeps the run at its point while a fault that takes a moment is on its way. */
async function holding<T>(link: Link, act: () => Promise<T>): Promise<T> {
  link.stall();
  try {
    return await act();
  } finally {
    link.resume();
  }
}
