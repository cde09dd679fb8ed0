import type { ObjectReport, RunReport } from '../../../protocol/runs';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { catalogDigest } from '../batches/order';
import type { Order, Trouble } from '../temporal/contract';
import { CAUSES } from '../temporal/ending';
import type { Division } from './division';

const STEPS_KEPT = 8;

type Reason = Extract<Trouble, 'catalog' | 'environment' | 'target'>;

/** This worker will not do the work, though another may. */
export class Refusal extends Error {
  constructor(readonly reason: Reason) {
    super(CAUSES[reason]);
  }
}

/** What a worker keeps of a step from one unit to the next, so that it describes the source once and not for each. */
export interface KnownStep {
  project: Project;
  /** The steps' runs from before a restart. */
  earlier?: RunReport[];
  division?: Promise<Division | undefined>;
}

/** A worker's catalog. It is read anew for each step, so a worker needs no restart after a change. */
export class Host {
  private readonly steps = new Map<string, KnownStep>();

  constructor(
    readonly context: JobContext,
    private latest: Project,
  ) {}

  /** Serves to reach the target, even while the files are broken or differ from the caller's. */
  async anyProject(): Promise<Project> {
    this.latest = await Project.open(this.context).catch(() => this.latest);
    return this.latest;
  }

  async step(order: Pick<Order, 'environment' | 'digest'>, runId: string, step: number): Promise<KnownStep> {
    const key = `${runId} ${step}`;
    const project = this.steps.get(key)?.project ?? (await this.matchingProject(order));
    const known = this.steps.get(key) ?? { project };
    this.steps.delete(key);
    this.steps.set(key, known);
    for (const old of [...this.steps.keys()].slice(0, -STEPS_KEPT)) this.steps.delete(old);
    return known;
  }

  performed(runId: string, { name, status, read, error }: ObjectReport): void {
    const outcome = status === 'succeeded' ? `succeeded, ${read} read.` : `${status}. ${error ?? ''}`;
    this.context.emit({ type: 'notice', message: `Run ${runId}: ${name} ${outcome}`.trimEnd() });
  }

  forget(runId: string, step: number): void {
    this.steps.delete(`${runId} ${step}`);
  }

  private async matchingProject(order: Pick<Order, 'environment' | 'digest'>): Promise<Project> {
    const project = await this.anyProject();
    if (project.environment !== order.environment) throw new Refusal('environment');
    if (catalogDigest(project.catalog) !== order.digest) throw new Refusal('catalog');
    return project;
  }
}
