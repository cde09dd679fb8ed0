import type { ObjectReport, RunReport } from '../../../protocol/runs';
import type { JobContext } from '../../runtime/context';
import { failedReport, newRunId, objectReport, summed } from '../../runtime/reports';
import { withRun, type RunPart, type RunStart } from '../../runtime/run';
import { nameStepRun, readLanes, recordParts, unfinishedUnit } from '../../state/run-parts';
import { readRuns, readStepRuns, recordObjects, recordRunError, recordRunStart } from '../../state/runs';
import { batchNamed, earlierSteps } from '../batches/start';
import { planSteps, runStep, stepContext, type PlannedStep } from '../batches/steps';
import type { OpenStep, UnitTask } from '../temporal/contract';
import type { Attempt } from './attempt';
import { divide, hasUnits, type Division } from './division';
import type { KnownStep } from './host';
import { connectionsOf, limitsOf, placeUnits } from './lanes';

type Place = Pick<UnitTask, 'batch' | 'runId' | 'step'>;

/** What one attempt does for a step. What goes wrong in the work is recorded; what cuts the attempt short is thrown. */
export class StepWork {
  private constructor(
    private readonly known: KnownStep,
    private readonly attempt: Attempt,
    private readonly run: RunReport,
    private readonly planned: PlannedStep,
    private readonly context: JobContext,
    private readonly isRepeat: boolean,
  ) {}

  static async open(
    known: KnownStep,
    attempt: Attempt,
    place: Place,
    worker: JobContext,
    isRepeat: boolean,
  ): Promise<StepWork> {
    const [run] = await attempt.use((guard) => readRuns(guard, place.runId));
    const earlier = (known.earlier ??= await attempt.use((guard) => earlierSteps(guard, run?.restartOf)));
    const planned = planSteps(known.project.catalog, batchNamed(known.project, place.batch), earlier)[place.step];
    if (!run || !planned) throw new Error(`Run ${place.runId} has no step ${place.step + 1}.`);
    const context: JobContext = {
      ...worker,
      catalog: known.project.saved,
      signal: attempt.signal,
      emit: (event) => (event.type === 'notice' ? worker.emit(event) : attempt.note(event)),
    };
    return new StepWork(known, attempt, run, planned, context, isRepeat);
  }

  async begin(): Promise<OpenStep | null> {
    const { attempt, run, planned } = this;
    if (run.objects.some(({ name }) => name === planned.name)) return null;
    if (!hasUnits(planned.step)) return this.recordLine(await this.performWhole());
    const stepRunId = await attempt.use((guard) => nameStepRun(guard, run.runId, planned.name, newRunId()));
    let division: Division;
    try {
      division = await this.divide(stepRunId);
    } catch (error) {
      this.context.trace?.(error);
      return this.recordLine(failedReport(planned.name, error));
    }
    attempt.signal.throwIfAborted();
    this.known.division = Promise.resolve(division);
    const lanes = await attempt.use((guard) =>
      guard.transaction(async () => {
        const earlierPlan = await readLanes(guard, stepRunId);
        if (earlierPlan.length > 0) return earlierPlan;
        await recordRunStart(guard, division.run);
        await recordObjects(guard, stepRunId, division.run.objects);
        await recordParts(guard, stepRunId, placeUnits(this.known.project, planned.step, [...division.units.values()]));
        this.context.watcher?.started(division.run, this.known.project);
        return readLanes(guard, stepRunId);
      }),
    );
    return { stepRunId, lanes: lanes.map((lane) => ({ ...lane, next: 0 })) };
  }

  /** Answers with the reports that it has recorded. */
  async performUnit(task: UnitTask): Promise<ObjectReport[]> {
    const { attempt } = this;
    const { stepRunId } = task;
    const wanted = await attempt.use((guard) => unfinishedUnit(guard, stepRunId, task));
    if (!wanted) return [];
    const { objects, error } = await this.outcomeOf(stepRunId, wanted).catch((cause: unknown) => {
      this.context.trace?.(cause);
      return { objects: wanted.objects.map((name) => failedReport(name, cause)), error: null };
    });
    // What the interruption caused is no result: the next attempt gives that, or else the end of the step.
    if (objects.some(({ status }) => status !== 'succeeded')) attempt.signal.throwIfAborted();
    await attempt.use(async (guard) => {
      if (error !== null) await recordRunError(guard, stepRunId, error);
      await recordObjects(guard, stepRunId, [...objects, ...goneFrom(objects, wanted.objects)]);
    });
    return objects;
  }

  private async outcomeOf(
    stepRunId: string,
    wanted: { name: string; objects: string[] },
  ): Promise<Pick<RunReport, 'objects' | 'error'>> {
    const { run, units } = await this.divisionWith(stepRunId, wanted.name);
    const unit = units.get(wanted.name);
    if (unit) {
      const start = this.partOf(stepRunId, { enlist: this.attempt.enlist, isRepeat: this.isRepeat });
      const perform = (): Promise<RunReport> => withRun(start, (own) => unit.perform(own).then(() => own.report));
      return this.attempt.withSlots(limitsOf(this.known.project, unit.reads), perform);
    }
    // This worker's look at the source came later than the plan's. The refusal is the object's own, or its source's.
    const objects = wanted.objects.flatMap((name) => {
      const refused = run.objects.find((it) => it.name === name || name.startsWith(`${it.name}.`));
      return refused ? { ...refused, name } : [];
    });
    return { objects, error: null };
  }

  /** A plan that lacks the unit is made again, since its source may have been down for a moment. */
  private async divisionWith(stepRunId: string, unit: string): Promise<Division> {
    const { known } = this;
    for (let awaited; known.division !== awaited;) {
      awaited = known.division;
      const division = await awaited;
      if (division?.units.has(unit)) return division;
    }
    const dividing = this.divide(stepRunId);
    known.division = dividing.catch(() => undefined);
    return dividing;
  }

  private divide(stepRunId: string): Promise<Division> {
    return this.withSources(() => divide(this.planned, this.partOf(stepRunId, {})));
  }

  /** Such a step is a run of its own, as without Temporal, so an earlier attempt's shows as failed. */
  private async performWhole(): Promise<ObjectReport> {
    const { attempt, run, planned, context } = this;
    const steps = await attempt.use((guard) => readStepRuns(guard, run.runId));
    const done = steps.find(({ stepKey, status }) => stepKey === planned.key && status === 'succeeded');
    return done ? summed(planned.name, done) : this.withSources(() => runStep(planned, run, context));
  }

  private async recordLine(line: ObjectReport): Promise<null> {
    const { attempt, run } = this;
    if (line.status !== 'succeeded' && !(attempt.runIsOver && line.status === 'aborted'))
      attempt.signal.throwIfAborted();
    await attempt.use((guard) => recordObjects(guard, run.runId, [line]));
    return null;
  }

  private withSources<T>(work: () => Promise<T>): Promise<T> {
    const { project } = this.known;
    return this.attempt.withSlots(limitsOf(project, connectionsOf(project, this.planned.step)), work);
  }

  private partOf(runId: string, part: RunPart): RunStart {
    const { planned, run, known } = this;
    const context = stepContext(planned, run, this.context);
    return {
      kind: planned.step.kind,
      project: known.project,
      context,
      details: { runId, workflow: run.workflow },
      part,
    };
  }
}

function goneFrom(reports: ObjectReport[], wanted: string[]): ObjectReport[] {
  const reported = new Set(reports.map(({ name }) => name));
  const error =
    'The worker that was given it does not find it in its source. Check that all workers reach the same one.';
  return wanted.filter((name) => !reported.has(name)).map((name) => objectReport(name, 'failed', error));
}
