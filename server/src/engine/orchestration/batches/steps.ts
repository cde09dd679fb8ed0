import { createHash } from 'node:crypto';
import type { Catalog } from '../../../catalog/model/model';
import { isDryRun, type Batch, type BatchStep } from '../../../catalog/model/workspace';
import { withOverrides } from '../../../catalog/workspaces/workspace-tables';
import type { LoadRequest } from '../../../protocol/jobs';
import type { JobEvent, ObjectReport, RunReport } from '../../../protocol/runs';
import { extract } from '../../jobs/extract/extract';
import { load } from '../../jobs/load/load';
import { publish } from '../../jobs/publish/publish';
import { merge } from '../../jobs/replication/merge';
import { runProgram } from '../../jobs/steps/program';
import { runSql } from '../../jobs/steps/sql';
import { verify } from '../../jobs/verify/verify';
import { populate } from '../../jobs/workspace/populate';
import type { JobContext } from '../../runtime/context';
import { failureReport, objectReport, secondsSince, sum, summed } from '../../runtime/reports';

export interface PlannedStep {
  step: BatchStep;
  name: string;
  /** Follows what the step does and not its position, so a restart still knows it after others were added. */
  key: string;
  /** The run in which it succeeded, before a restart. */
  finishedIn?: string;
  /** Its runs before a restart. */
  earlier: RunReport[];
}

/** `earlier` has the steps' runs from the attempts that this one continues. */
export function planSteps(catalog: Catalog, batch: Batch, earlier: RunReport[]): PlannedStep[] {
  const texts = batch.steps.map(({ kind, request }) => JSON.stringify([kind, request]));
  /** When the last load or merge so far began, or Infinity if one is still to do. */
  let inputsAt = 0;
  return batch.steps.map((step, index) => {
    const repeat = texts.slice(0, index).filter((text) => text === texts[index]).length;
    const key = createHash('sha256').update(`${repeat} ${texts[index]}`).digest('hex').slice(0, 16);
    const validFrom = derivesFromTarget(catalog, step) ? inputsAt : 0;
    const attempts = earlier.filter(({ stepKey, startedAt }) => stepKey === key && Date.parse(startedAt) >= validFrom);
    const finished = attempts.find(({ status }) => status === 'succeeded');
    if ((step.kind === 'load' || step.kind === 'merge') && !isDryRun(step)) {
      inputsAt = Math.max(inputsAt, finished ? Date.parse(finished.startedAt) : Infinity);
    }
    return { step, name: `${index + 1}. ${step.label}`, key, finishedIn: finished?.runId, earlier: attempts };
  });
}

/** Such a step's result is out of date once a load or merge before it has run again. */
function derivesFromTarget({ workspaces }: Catalog, step: BatchStep): boolean {
  if (step.kind !== 'populate') return step.kind !== 'load' && step.kind !== 'extract';
  const settings = workspaces.get(step.request.workspace)?.settings;
  return settings?.readFrom === 'target' && withOverrides(settings, step.request).writeMode === 'overwrite';
}

/** Runs the step as a job of its own, and answers with its line in the batch's report. */
export async function runStep(planned: PlannedStep, batchRun: RunReport, context: JobContext): Promise<ObjectReport> {
  const { name } = planned;
  const started = performance.now();
  const rows = new Map<string, number>();
  let runId: string | undefined;
  const emit = (event: JobEvent): void => {
    if (event.type === 'notice') return context.emit(event);
    if (event.type === 'run.finished') return;
    if (event.type === 'run.started') runId = event.runId;
    if (event.type === 'object.progress') rows.set(event.name, event.rows);
    if (event.type === 'object.finished') rows.set(event.report.name, event.report.read);
    const phase = event.type === 'object.progress' && event.phase !== 'waiting' ? event.phase : 'reading';
    context.emit({ type: 'object.progress', name, phase, rows: sum([...rows.values()]), estimatedRows: null });
  };
  context.emit({ type: 'object.progress', name, phase: 'reading', rows: 0, estimatedRows: null });
  const report = await runCommand(planned, stepContext(planned, batchRun, { ...context, emit })).catch(
    (error: unknown) => failureReport(name, error, context),
  );
  // A dry run is not recorded.
  return { runId, ...report, ...(isDryRun(planned.step) && { runId: undefined }), seconds: secondsSince(started) };
}

export function stepContext(
  { key, earlier }: PlannedStep,
  { batch, runId, runTime }: RunReport,
  context: JobContext,
): JobContext {
  return { ...context, step: { batch, parentRunId: runId, stepKey: key, runTime, earlier } };
}

/** A restart leaves out the objects that the step had loaded. */
export function loadRequestOf(request: LoadRequest, { earlier }: PlannedStep): LoadRequest {
  const loaded = earlier.flatMap(({ objects }) => objects).filter(({ status }) => status === 'succeeded');
  return { ...request, except: loaded.map(({ name }) => name) };
}

async function runCommand(planned: PlannedStep, context: JobContext): Promise<ObjectReport> {
  const { step, name } = planned;
  if (step.kind === 'publish') {
    const { runId, rows, warnings } = await publish(step.request, context);
    return { ...objectReport(name, 'succeeded'), runId, read: rows, warnings };
  }
  switch (step.kind) {
    case 'load':
      return summed(name, await load(loadRequestOf(step.request, planned), context));
    case 'extract':
      return summed(name, await extract(step.request, context));
    case 'verify':
      return summed(name, await verify(step.request, context));
    case 'merge':
      return summed(name, await merge(step.request, context));
    case 'sql':
      return summed(name, await runSql(step.request, context));
    case 'run':
      return summed(name, await runProgram(step.request, context));
    case 'populate':
      return summed(name, await populate(step.request, context));
  }
}
