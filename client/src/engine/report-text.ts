import { describeSubset } from '../../../server/src/protocol/subset-text';
import type { JobKind } from '../../../server/src/protocol/jobs';
import type {
  Comparison,
  JobEvent,
  ObjectProgress,
  ObjectReport,
  RowCounts,
  RunReport,
} from '../../../server/src/protocol/runs';
import { counted } from '../common/wording';

const COUNTS = ['read', 'inserted', 'updated', 'deleted', 'rejected'] as const satisfies (keyof RowCounts)[];
const RUN_TITLES: Record<RunReport['kind'], string> = {
  extract: 'Extract',
  load: 'Load',
  verify: 'Verify',
  level: 'Change of level',
  profile: 'Profile',
  publish: 'Publish',
  merge: 'Merge',
  populate: 'Populate',
  sql: 'SQL',
  run: 'Program',
  batch: 'Batch',
};
const OBJECT_NOUNS: Partial<Record<RunReport['kind'], string>> = {
  extract: 'source',
  merge: 'table',
  populate: 'table',
  batch: 'step',
};

type Work = JobKind | RunReport['kind'];
/** Those whose objects have row counts. */
const COUNTING_JOBS: Work[] = ['load', 'merge', 'schedule', 'populate', 'batch', 'batchRun', 'batchRestart'];

export const DIFFERENCE_NAMES = {
  missing: 'only in the source',
  extra: 'only in the target',
  different: 'values differ',
};

/** What the output channel records of an event. */
export function eventLines(kind: JobKind, event: JobEvent): string[] {
  switch (event.type) {
    case 'run.started':
      return [`Run ${event.runId}, target ${event.target}`];
    case 'notice':
      return [event.message];
    case 'object.finished':
      return objectLines(kind, event.report);
    case 'run.finished':
      // Any other job's run is announced by its command.
      return kind === 'schedule' ? [`[${new Date().toLocaleTimeString()}] ${runSummary(event.report)}`] : [];
    case 'object.progress':
    case 'target.seen':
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

export function runTitle({ kind, dryRun, batch }: RunReport): string {
  if (dryRun) return 'Dry run';
  if (batch === undefined) return RUN_TITLES[kind];
  return kind === 'batch' ? `Batch ${batch}` : `${RUN_TITLES[kind]} in ${batch}`;
}

export function totals({ kind, objects, progress = [] }: RunReport): string {
  const noun = OBJECT_NOUNS[kind] ?? 'object';
  const all = objects.length + progress.length;
  const succeeded = objects.filter((object) => object.status === 'succeeded');
  const done = `${succeeded.length < all ? `${succeeded.length} of ` : ''}${counted(all, noun)}`;
  if (COUNTING_JOBS.includes(kind)) return `${done}, ${rowCounts([...succeeded, ...progress.map(countsSoFar)])}`;
  // A run read from the history has neither comparisons nor changes, which must not pass for none found.
  if (!objects.some(({ comparison, changes }) => comparison ?? changes)) return done;
  if (kind === 'verify')
    return `${counted(objects.length, noun)}, ${compared(objects.flatMap((it) => it.comparison ?? []))}`;
  return `${done}, ${counted(succeeded.flatMap((object) => object.changes ?? []).length, 'change')}`;
}

/** Only the rows read are known until an object ends. */
export function countsSoFar({ rows }: ObjectProgress): RowCounts {
  return { read: rows, inserted: 0, updated: 0, deleted: 0, rejected: 0 };
}

export function isClean({ warnings, rejected }: ObjectReport): boolean {
  return warnings.length === 0 && rejected === 0;
}

export function differingRows({ missing, extra, different }: Comparison): number {
  return missing + extra + different;
}

/** What an object's share of a run came to, if it has numbers to show. */
export function objectCounts(kind: Work, report: ObjectReport): string | undefined {
  if (report.comparison) return compared([report.comparison]);
  if (report.loadType === 'metadata') return undefined;
  return COUNTING_JOBS.includes(kind) && report.status === 'succeeded' ? rowCounts([report]) : undefined;
}

export function differenceLines({ comparison }: ObjectReport): string[] {
  return (comparison?.differences ?? []).map(
    ({ kind, key, fields = [] }) =>
      `${key}: ${DIFFERENCE_NAMES[kind]}${fields.length > 0 ? ` in ${fields.join(', ')}` : ''}`,
  );
}

function compared(comparisons: Comparison[]): string {
  const sum = (count: (it: Comparison) => number): number => comparisons.reduce((all, it) => all + count(it), 0);
  return `${counted(
    sum((it) => it.sourceRows),
    'source row',
  )}, ${counted(sum(differingRows), 'difference')}`;
}

function firstError({ error, objects }: RunReport): string {
  const failed = objects.find((object) => object.error !== null);
  return error ?? (failed ? `${failed.name}: ${failed.error}` : '');
}

function rowCounts(reports: RowCounts[]): string {
  const sums = COUNTS.map((name) => ({ name, sum: reports.reduce((sum, report) => sum + report[name], 0) }));
  return sums
    .filter(({ name, sum }) => name === 'read' || sum > 0)
    .map(({ name, sum }) => `${name === 'read' ? counted(sum, 'row') : sum.toLocaleString('en')} ${name}`)
    .join(', ');
}

function objectLines(kind: JobKind, report: ObjectReport): string[] {
  const counts = objectCounts(kind, report);
  const details = [
    ...(report.error === null ? [] : [`error: ${report.error}`]),
    ...report.warnings.map((warning) => `warning: ${warning}`),
    ...(report.methodReason ? [`Every row was read, because ${report.methodReason}.`] : []),
    ...(report.subset?.length ? describeSubset(report.subset) : []),
    ...(report.changes ?? []),
    ...differenceLines(report),
    ...(report.statements ?? []),
    ...(report.preview ?? []).map(({ change, row }) => `${change} ${row}`),
  ];
  return [
    `  ${report.name}: ${report.status}${counts ? `, ${counts}` : ''}`,
    ...details.map((text) => text.replace(/^/gm, '    ')),
  ];
}
