import { randomBytes } from 'node:crypto';
import { explain } from '../../protocol/failure';
import type { ObjectReport, Outcome, RowCounts, RunReport } from '../../protocol/runs';
import type { JobContext } from './context';

export function objectReport(name: string, status: Outcome, error: string | null = null): ObjectReport {
  return { name, status, read: 0, inserted: 0, updated: 0, deleted: 0, rejected: 0, error, warnings: [] };
}

/** For a report, from a reading of `performance.now()`. */
export function secondsSince(started: number): number {
  return Math.round(performance.now() - started) / 1000;
}

export function newRunId(startedAt = new Date().toISOString()): string {
  const stamp = startedAt.slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${stamp}-${randomBytes(3).toString('hex')}`;
}

/** What a run that ends now comes to. */
export function finished({ objects, error }: RunReport): Pick<RunReport, 'status' | 'finishedAt'> {
  const outcomes = new Set(objects.map((object) => object.status));
  const finishedAt = new Date().toISOString();
  if (outcomes.has('aborted')) return { status: 'aborted', finishedAt };
  return { status: outcomes.has('failed') || error !== null ? 'failed' : 'succeeded', finishedAt };
}

export function failedReport(name: string, error: unknown): ObjectReport {
  const { message, ...code } = explain(error);
  return { ...objectReport(name, 'failed', message), ...code };
}

/** The report for something that threw: after an abort, whatever it threw is a consequence and not a cause. */
export function failureReport(name: string, error: unknown, context: JobContext): ObjectReport {
  context.trace?.(error);
  return context.signal.aborted ? objectReport(name, 'aborted') : failedReport(name, error);
}

const COUNTS: (keyof RowCounts)[] = ['read', 'inserted', 'updated', 'deleted', 'rejected'];

/** A step's line in its batch's report, from the step's own run. */
export function summed(name: string, { runId, kind, status, error, objects, dryRun }: RunReport): ObjectReport {
  const named = (textsOf: (object: ObjectReport) => string[]): string[] =>
    objects.flatMap((object) => textsOf(object).map((text) => `${object.name}: ${text}`));
  const errors = [error ?? [], named((object) => object.error?.split('\n') ?? [])];
  const report = objectReport(name, status === 'running' ? 'failed' : status, errors.flat().join('\n') || null);
  // What an extract counts is objects, not rows.
  for (const count of kind === 'extract' ? [] : COUNTS) report[count] = sum(objects.map((object) => object[count]));
  const warnings = [
    ...(dryRun ? ['It was a dry run, so nothing was changed.'] : []),
    ...named((object) => object.warnings),
  ];
  const failure = objects.find((object) => object.error !== null)?.failure;
  const drift = named(driftOf);
  const output = objects[0]?.output;
  return {
    ...report,
    runId,
    warnings,
    ...(failure && { failure }),
    ...(drift.length > 0 && { drift }),
    ...(output && { output }),
  };
}

/** The changes of structure that a load has followed, or that an extraction has found. */
export function driftOf({ drift = [], changes = [] }: ObjectReport): string[] {
  return [...drift, ...changes];
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
