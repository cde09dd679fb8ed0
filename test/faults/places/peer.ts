import { setTimeout } from 'node:timers/promises';
import type { Link, TcpProxy } from '../../support/proxy';
import { until } from '../../support/until';
import type { Fault } from '../fault';
import { Traffic } from '../traffic';

/** What can be done to a database's server, beyond its connections. */
export interface Server {
  isPostgres: boolean;
  password: string;
  /** False if the connection has no session. */
  terminate(link: Link): Promise<boolean>;
  /** Calls `down` once the server has gone, if it can tell, and resolves once it is back. */
  crash(down: () => void): Promise<void>;
  /** Tidemark's sessions that can write: all, or those at work for these connections. */
  sessions(busyFor?: Link[]): Promise<string[]>;
}

/** The proxy through which Tidemark reaches a server. */
export class Peer {
  readonly traffic: Traffic;

  constructor(
    readonly proxy: TcpProxy,
    readonly server?: Server,
  ) {
    this.traffic = new Traffic(proxy, server?.isPostgres ?? false);
  }

  /** Takes effect before another byte passes on `link`. Resolves when it is over: false if it found nothing to hit. */
  async inflict({ kind, outageMs }: Fault, link: Link, ended: Promise<unknown>): Promise<boolean> {
    if (kind === 'cut') link.cut();
    else if (kind === 'stall') link.stall();
    else if (kind === 'outage') {
      this.proxy.stall();
      await Promise.race([setTimeout(outageMs), ended]);
      this.proxy.resume();
    } else {
      if (!this.server) throw new Error(`There is no server to ${kind}.`);
      // The run is kept at its point while the fault is on its way.
      link.stall();
      try {
        if (kind === 'terminate') return await this.server.terminate(link);
        await this.server.crash(() => link.resume());
      } finally {
        link.resume();
      }
    }
    return true;
  }

  /** As when Tidemark's machine loses power: the server never hears that these connections have ended. */
  abandon(): void {
    // Unlike a stall, this is not ended by a later `resume`.
    for (const link of this.proxy.links) link.state = 'cut';
  }

  /** Waits for the commits that reached the server, and leaves all other sessions as they are. */
  async commitsDone(): Promise<void> {
    const committing = [...this.proxy.links].filter((link) => this.traffic.phaseOf(link) === 'in COMMIT');
    await until('the commits under way', async () => !(await this.server?.sessions(committing))?.length);
  }

  /** Ends every connection, and waits until nothing that the run began can still commit. */
  async settle(deliver: boolean): Promise<void> {
    if (deliver && [...this.proxy.links].some(({ state }) => state === 'stalled')) {
      this.proxy.resume();
      await setTimeout(100);
    }
    this.proxy.cut();
    await until('the sessions of a finished run to end', async () => !(await this.server?.sessions())?.length);
  }
}
