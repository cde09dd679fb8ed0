import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { drawFault, pointOf, type Fault } from './fault';
import { Peer } from './peer';
import { Random } from './random';
import { Stage, type Outcome } from './stage';
import type { Phase, Volume } from './traffic';
import { Finding, type Side, type Workload } from './workload';

export interface Trial {
  fault: Fault;
  /** What the connection was doing when the fault fell. */
  phase?: Phase;
  outcome?: Outcome;
  /** Runs whose fault hit nothing, and that were made again with another point. */
  misses: number;
  finding?: string;
}

type Volumes = Record<Side, Volume>;

/** Enough for a full load to compare rows as they pass, and for a COPY to take several packets. */
export const ROWS = 1500;
const MOST_MISSES = 10;

/** Puts faults to the built command line, between a source and a target server of its own. */
export class Harness {
  private readonly root = mkdtempSync(join(tmpdir(), 'tidemark-faults-'));
  /** A stage is kept from fault to fault, so that later runs meet what earlier ones left. */
  private readonly stages = new Map<Workload, Stage>();
  private readonly volumes = new Map<Workload, { first: Volumes; later: Volumes }>();

  private constructor(
    private readonly seed: number,
    private readonly rows: number,
    private readonly peers: Record<Side, Peer>,
  ) {
    process.once('exit', this.removeFolder);
  }

  static async start(seed: number, rows = ROWS): Promise<Harness> {
    const [source, target] = await Promise.all([Peer.start('source'), Peer.start('target')]);
    return new Harness(seed, rows, { source, target });
  }

  async try(number: number): Promise<Trial> {
    const trial: Trial = { fault: drawFault(this.seed, number), misses: 0 };
    try {
      while (!(await this.attempt(trial))) {
        if (++trial.misses > MOST_MISSES) throw new Error(`Fault ${number} never fell inside a run.`);
        // A connection that is still being made has no session to end, and neither has any earlier point of it.
        const { position } = trial.fault;
        trial.fault.position = trial.phase === 'connecting' ? position + 0.05 : position * 0.9;
        trial.phase = undefined;
      }
    } catch (error) {
      await this.discard(trial.fault.workload);
      if (!(error instanceof Finding)) throw error;
      trial.finding = error.message;
    } finally {
      await Promise.all(Object.values(this.peers).map((peer) => peer.settle(false)));
    }
    return trial;
  }

  async remove(): Promise<void> {
    await Promise.all([this.peers.source.remove(), this.peers.target.remove()]);
    this.removeFolder();
  }

  private readonly removeFolder = (): void => {
    process.off('exit', this.removeFolder);
    rmSync(this.root, { recursive: true, force: true });
  };

  /** False if the fault hit nothing. */
  private async attempt(trial: Trial): Promise<boolean> {
    const { fault } = trial;
    const { stage, volumes } = await this.prepare(fault);
    const peer = this.peers[fault.side];
    const peers = Object.values(this.peers);
    let hit = Promise.resolve(false);
    trial.outcome = await stage.run((run) => {
      void peer.proxy.at(pointOf(fault, volumes[fault.side]), (link) => {
        trial.phase = peer.traffic.phaseOf(link);
        if (fault.kind === 'vanish') for (const each of peers) each.abandon();
        hit = peer.inflict(fault, link, run);
      });
      return async () => {
        peer.proxy.disarm();
        await hit;
        await Promise.all(
          peers.map((each) => (fault.kind === 'vanish' ? each.commitsDone() : each.settle(fault.arrivesLate))),
        );
      };
    });
    if (await hit) await stage.catchUp();
    return hit;
  }

  private async prepare(fault: Fault): Promise<{ stage: Stage; volumes: Volumes }> {
    const { workload, first } = fault;
    let stage = this.stages.get(workload);
    let volumes = this.volumes.get(workload);
    if (!stage || !volumes) {
      stage = await this.renew(fault);
      volumes = { first: await this.measure(stage), later: await this.measure(stage) };
      this.volumes.set(workload, volumes);
    }
    return first ? { stage: await this.renew(fault), volumes: volumes.first } : { stage, volumes: volumes.later };
  }

  private async measure(stage: Stage): Promise<Volumes> {
    const take = () => ({ source: this.peers.source.traffic.take(), target: this.peers.target.traffic.take() });
    take();
    await stage.run();
    return take();
  }

  private async renew({ workload, number }: Fault): Promise<Stage> {
    await this.discard(workload);
    const stage = await Stage.create(workload, this.peers, this.root, this.rows, new Random(this.seed, 'rows', number));
    this.stages.set(workload, stage);
    return stage;
  }

  private async discard(workload: Workload): Promise<void> {
    await this.stages.get(workload)?.remove();
    this.stages.delete(workload);
  }
}
