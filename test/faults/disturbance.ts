import { setTimeout } from 'node:timers/promises';
import type { Link, Point } from '../support/proxy';
import { isSilent, kills, pointOf, type Fault, type Side } from './fault';
import type { Peer } from './places/peer';
import type { Running } from './places/runner';
import type { Phase, Volume } from './traffic';

export type Peers = Partial<Record<Side, Peer>>;
export type Volumes = Partial<Record<Side, Volume>>;

export interface Hit {
  fault: Fault;
  /** What the connection was doing when the fault fell. */
  phase: Phase;
}

/** A retry repeats one unit of a few, so its traffic is about this part of a run's. */
const RETRIED = 0.25;

/** What one run suffers: a fault, and perhaps another on a connection that is made after it. */
export class Disturbance {
  /** The faults that found something to hit. */
  readonly hits: Hit[] = [];
  readonly faults: Fault[];
  private inflicted = Promise.resolve();
  private isOver = false;

  constructor(
    private readonly peers: Peers,
    readonly volumes: Volumes,
    private readonly fault: Fault,
    private readonly inRetry?: Fault,
  ) {
    this.faults = inRetry ? [fault, inRetry] : [fault];
  }

  get timeout(): string {
    return this.faults.some(isSilent) ? '1s' : '20s';
  }

  get vanished(): boolean {
    return this.hits.some(({ fault }) => fault.kind === 'vanish');
  }

  arm(run: Running): void {
    const { fault, inRetry } = this;
    const [peer, volume] = [this.peers[fault.side], this.volumes[fault.side]];
    if (!peer || !volume) throw new Error(`There is no ${fault.side} to disturb.`);
    this.set(peer, fault, pointOf(fault, volume), run, (earlier) => {
      if (!inRetry) return;
      const { request, commit, byte } = volume;
      const part = { request: request * RETRIED, commit: Math.min(commit, 2), byte: byte * RETRIED };
      this.set(peer, inRetry, { ...pointOf(inRetry, part), on: (link) => !earlier.has(link) }, run);
    });
  }

  /** Once the command has ended: no further fault falls, and those that fell are over. */
  async disarm(): Promise<void> {
    this.isOver = true;
    for (const peer of Object.values(this.peers)) peer.proxy.disarm();
    await this.inflicted;
  }

  /** Afterwards nothing of the run can commit. The sessions of a machine that vanished stay, for the next run to meet. */
  async settle(): Promise<void> {
    const { source, target } = this.peers;
    for (const peer of [source, target])
      await (this.vanished ? peer?.commitsDone() : peer?.settle(this.fault.arrivesLate));
  }

  private set(peer: Peer, fault: Fault, point: Point, run: Running, then?: (earlier: Set<Link>) => void): void {
    if (this.isOver) return;
    void peer.proxy.at(point, (link) => {
      const phase = peer.traffic.phaseOf(link);
      if (fault.kind === 'terminate' && phase === 'connecting') {
        // It has no session to end yet.
        const on = (it: Link) => it === link && peer.traffic.phaseOf(it) !== 'connecting';
        return this.set(peer, fault, { seeing: /./s, direction: 'toServer', on }, run, then);
      }
      const earlier = new Set(peer.proxy.links);
      this.inflicted = (kills(fault) ? this.kill(fault, run) : peer.inflict(fault, link, run.done)).then((hit) => {
        if (!hit) return;
        this.hits.push({ fault, phase });
        then?.(earlier);
      });
      // `disarm` reports it.
      this.inflicted.catch(() => undefined);
    });
  }

  private async kill({ kind, lagMs }: Fault, run: Running): Promise<boolean> {
    if (lagMs > 0) await setTimeout(lagMs);
    if (kind === 'vanish') for (const peer of Object.values(this.peers)) peer.abandon();
    return run.kill();
  }
}
