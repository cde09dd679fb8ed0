import type { JobEvent, JobKind, ObjectReport, RowCounts, RunReport } from '../../../server/src/protocol/jobs';
import { counted } from '../wording';

const COUNTS = ['read', 'inserted', 'updated', 'deleted', 'rejected'] as const satisfies (keyof RowCounts)[];

/** What the output channel records of an event. */
export function eventLines(kind: JobKind, event: JobEvent): string[] {
  switch (event.type) {
    case 'run':
      return [`Run ${event.runId}, target ${event.target}`];
    case 'notice':
      return [event.message];
    case 'object':
      return objectLines(kind, event.report);
    case 'progress':
      return [];
  }
}

/** A run's outcome for a notification: what happened, where, and the first thing that went wrong. */
export function runSummary(report: RunReport): string {
  const outcome = report.status === 'aborted' ? 'was cancelled' : report.status;
  const warnings = report.objects.flatMap((object) => object.warnings).length;
  return [
    `${runTitle(report)} ${outcome}: ${totals(report)}${warnings > 0 ? `, ${counted(warnings, 'warning')}` : ''}.`,
    `Environment ${report.environment}, target ${report.target}.`,
    ...(report.status === 'failed' ? [firstError(report)] : []),
  ].join(' ');
}

export function runTitle({ kind, dryRun }: RunReport): string {
  return kind === 'extract' ? 'Extract' : dryRun ? 'Dry run' : 'Load';
}

export function totals({ kind, objects }: RunReport): string {
  const noun = kind === 'extract' ? 'source' : 'object';
  const succeeded = objects.filter((object) => object.status === 'succeeded');
  const done = `${succeeded.length < objects.length ? `${succeeded.length} of ` : ''}${counted(objects.length, noun)}`;
  if (kind === 'load') return `${done}, ${rowCounts(succeeded)}`;
  return `${done}, ${counted(succeeded.flatMap((object) => object.changes ?? []).length, 'change')}`;
}

function firstError({ error, objects }: RunReport): string {
  const failed = objects.find((object) => object.error !== null);
  return error ?? (failed ? `${failed.name}: ${failed.error}` : '');
}

export function rowCounts(reports: RowCounts[]): string {
  const sums = COUNTS.map((name) => ({ name, sum: reports.reduce((sum, report) => sum + report[name], 0) }));
  return sums
    .filter(({ name, sum }) => name === 'read' || sum > 0)
    .map(({ name, sum }) => `${name === 'read' ? counted(sum, 'row') : sum.toLocaleString('en')} ${name}`)
    .join(', ');
}

function objectLines(kind: JobKind, report: ObjectReport): string[] {
  const counts = kind === 'load' && report.status === 'succeeded' ? `, ${rowCounts([report])}` : '';
  const details = [
    ...(report.error === null ? [] : [`error: ${report.error}`]),
    ...report.warnings.map((warning) => `warning: ${warning}`),
    ...(report.changes ?? []),
    ...(report.statements ?? []),
    ...(report.preview ?? []).map(({ change, row }) => `${change} ${row}`),
  ];
  return [`  ${report.name}: ${report.status}${counts}`, ...details.map((text) => text.replace(/^/gm, '    '))];
}
