import { createHash } from 'node:crypto';
import type { Batch, BatchStep } from '../../catalog/workspace';
import type { JobEvent, ObjectReport, RowCounts, RunReport } from '../../protocol/jobs';
import type { JobContext } from '../context';
import { runJob } from '../jobs';
import { objectReport, type Run } from '../run';

export interface PlannedStep {
  step: BatchStep;
  name: string;
  /** Follows what the step does and not its position, so a restart still knows it after others were added. */
  key: string;
  /** The run in which it succeeded, before a restart. */
  finishedIn?: string;
  /** The objects that it completed, before a restart. */
  finishedObjects: string[];
}

const COUNTS: (keyof RowCounts)[] = ['read', 'inserted', 'updated', 'deleted', 'rejected'];

/** `earlier` has the steps' runs from the attempts that this one continues. */
export function planSteps(batch: Batch, earlier: RunReport[]): PlannedStep[] {
  const texts = batch.steps.map(({ kind, request }) => JSON.stringify([kind, request]));
  return batch.steps.map((step, index) => {
    const repeat = texts.slice(0, index).filter((text) => text === texts[index]).length;
    const key = createHash('sha256').update(`${repeat} ${texts[index]}`).digest('hex').slice(0, 16);
    const attempts = earlier.filter(({ stepKey }) => stepKey === key);
    const completed = attempts.flatMap(({ objects }) => objects).filter(({ status }) => status === 'succeeded');
    const finishedIn = attempts.find(({ status }) => status === 'succeeded')?.runId;
    return {
      step,
      name: `${index + 1}. ${step.label}`,
      key,
      finishedIn,
      finishedObjects: completed.map(({ name }) => name),
    };
  });
}

/** Runs the step as a job of its own, and answers with its line in the batch's report. */
export async function runStep(
  planned: PlannedStep,
  batch: string,
  run: Run,
  context: JobContext,
): Promise<ObjectReport> {
  const { name, key } = planned;
  const started = performance.now();
  const rows = new Map<string, number>();
  let runId: string | undefined;
  const emit = (event: JobEvent): void => {
    if (event.type === 'notice') return context.emit(event);
    if (event.type === 'run') runId = event.runId;
    if (event.type === 'progress') rows.set(event.name, event.rows);
    if (event.type === 'object') rows.set(event.report.name, event.report.read);
    const phase = event.type === 'progress' && event.phase !== 'waiting' ? event.phase : 'reading';
    context.emit({ type: 'progress', name, phase, rows: sum([...rows.values()]), estimatedRows: null });
  };
  context.emit({ type: 'progress', name, phase: 'reading', rows: 0, estimatedRows: null });
  const parent = { batch, parentRunId: run.report.runId, stepKey: key };
  const report = await runCommand(planned, { ...context, emit, parent, runTime: run.report.runTime }).catch(
    (error: unknown) => run.failure(name, error),
  );
  return { runId, ...report, seconds: Math.round(performance.now() - started) / 1000 };
}

async function runCommand({ step, name, finishedObjects }: PlannedStep, context: JobContext): Promise<ObjectReport> {
  if (step.kind === 'publish') {
    const { runId, rows, warnings } = await runJob('publish', step.request, context);
    return { ...objectReport(name, 'succeeded'), runId, read: rows, warnings };
  }
  if (step.kind === 'load')
    return summed(name, await runJob('load', { ...step.request, except: finishedObjects }, context));
  return summed(name, await runJob(step.kind, step.request, context));
}

function summed(name: string, { runId, kind, status, error, objects }: RunReport): ObjectReport {
  const errors = [
    error ?? [],
    objects.flatMap((object) => (object.error === null ? [] : `${object.name}: ${object.error}`)),
  ];
  const report = objectReport(name, status === 'running' ? 'failed' : status, errors.flat().join('\n') || null);
  // What an extract counts is objects, not rows.
  for (const count of kind === 'extract' ? [] : COUNTS) report[count] = sum(objects.map((object) => object[count]));
  const warnings = objects.flatMap((object) => object.warnings.map((warning) => `${object.name}: ${warning}`));
  return { ...report, runId, warnings };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
