import { Disturbance, type Hit, type Volumes } from './disturbance';
import { SERIES, type Plan } from './fault';
import { History } from './history';
import { Servers } from './places/servers';
import { Random } from './random';
import { Stage, type Outcome } from './stage';
import { Finding, type Workload } from './workload';

/** What came of a plan. */
export interface Trial {
  plan: Plan;
  /** The first fault, and the second if that hit too. */
  hits: Hit[];
  /** Of the runs that were hit. */
  outcomes: Outcome[];
  /** Runs whose fault hit nothing. */
  misses: number;
  seconds: number;
  /** A broken promise, or a failure of the harness. */
  finding?: string;
}

/** What all lanes share. */
export interface Common {
  seed: number;
  rows: number;
  root: string;
  servers: Servers;
  volumes: Map<Workload, { first: Volumes; later: Volumes }>;
}

const MOST_MISSES = 8;

/** Late in a run a fault can come after the end, and at its very start on a connection that never gets a session. */
const elsewhere = (position: number): number => (position < 0.05 ? position + 0.1 : position * 0.75);

/** Carries out one plan at a time, with database servers of its own, since it crashes them. */
export class Lane {
  private readonly servers: Servers;
  private stage: Stage | undefined;

  constructor(private readonly common: Common) {
    this.servers = new Servers(common.servers);
  }

  /** Whatever goes wrong is in the answer. */
  async try(plan: Plan, endsSeries: boolean): Promise<Trial> {
    const started = performance.now();
    const trial: Trial = { plan, hits: [], outcomes: [], misses: 0, seconds: 0 };
    try {
      const stage = await this.suffer(trial, endsSeries);
      if (endsSeries) {
        await stage.verify();
        await this.discard();
      }
    } catch (error) {
      const what = error instanceof Finding ? error.message : `The harness failed: ${(error as Error).stack}`;
      trial.finding = [what, ...(this.stage?.printed.slice(-3) ?? [])].join('\n').trim();
      await this.remove();
    }
    return { ...trial, seconds: (performance.now() - started) / 1000 };
  }

  async remove(): Promise<void> {
    await this.discard().catch(() => undefined);
    await this.servers.remove();
  }

  private async suffer(trial: Trial, endsSeries: boolean): Promise<Stage> {
    const { plan } = trial;
    const { second } = plan;
    let stage: Stage;
    let last: Disturbance;
    for (let { position } = plan.fault; ; position = elsewhere(position)) {
      const prepared = await this.prepare(plan);
      stage = prepared.stage;
      const inRetry = second?.during === 'the retry' ? second : undefined;
      last = new Disturbance(stage.peers, prepared.volumes, { ...plan.fault, position }, inRetry);
      if (await this.run(stage, last, trial)) break;
      if (trial.misses > MOST_MISSES) throw new Error('The fault never fell inside a run.');
    }
    if (second?.during === 'the next run') {
      const { later } = await this.volumesOf(plan);
      last = new Disturbance(stage.peers, later, second);
      await this.run(stage, last, trial);
    }
    // After a run that recovered by itself, the next plan's run shows whether loading can go on.
    const recovered = trial.outcomes.at(-1)?.result.code === 0 && !last.vanished;
    // It waits twice the time-out for the locks of a machine that vanished.
    if (endsSeries || !recovered) await stage.catchUp(last.vanished ? '8s' : undefined);
    await stage.settle();
    return stage;
  }

  /** False if nothing was hit. */
  private async run(stage: Stage, disturbance: Disturbance, trial: Trial): Promise<boolean> {
    const outcome = await stage.run(disturbance).finally(() => trial.hits.push(...disturbance.hits));
    if (disturbance.hits.length > 0) trial.outcomes.push(outcome);
    else trial.misses++;
    return disturbance.hits.length > 0;
  }

  private async prepare(plan: Plan): Promise<{ stage: Stage; volumes: Volumes }> {
    const { first, later } = await this.volumesOf(plan);
    if (plan.empty) return { stage: await this.renew(plan), volumes: first };
    if (this.stage?.workload === plan.workload) return { stage: this.stage, volumes: later };
    const stage = await this.renew(plan);
    await stage.catchUp();
    return { stage, volumes: later };
  }

  private async volumesOf(plan: Plan): Promise<{ first: Volumes; later: Volumes }> {
    let volumes = this.common.volumes.get(plan.workload);
    if (volumes) return volumes;
    const stage = await this.renew(plan);
    volumes = { first: await stage.measure(), later: await stage.measure() };
    this.common.volumes.set(plan.workload, volumes);
    return volumes;
  }

  private async renew({ workload, number }: Plan): Promise<Stage> {
    await this.discard();
    const { seed, rows, root } = this.common;
    const random = new Random(seed, 'rows', workload.name, Math.ceil(number / SERIES));
    const history = new History(workload.tables, Math.max(rows, workload.rows ?? 0), random);
    return (this.stage = await Stage.create(workload, this.servers, root, history));
  }

  private async discard(): Promise<void> {
    const { stage } = this;
    this.stage = undefined;
    await stage?.remove();
  }
}
