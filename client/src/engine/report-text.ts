/** The one place that words a run's outcome, for notifications, the Runs view, the Monitor and the output channel. */
import type { JobKind } from '../../../server/src/protocol/jobs';
import type {
  Comparison,
  ObjectProgress,
  ObjectReport,
  Outcome,
  RowCounts,
  RunReport,
} from '../../../server/src/protocol/runs';
import { counted } from '../common/wording';

const NAMED_FAILURES = 3;
const PLANNED = {
  read: 'read',
  inserted: 'to insert',
  updated: 'to update',
  deleted: 'to delete',
  rejected: 'to reject',
};
const COUNTS = ['read', 'inserted', 'updated', 'deleted', 'rejected'] as const satisfies (keyof RowCounts)[];
export const RUN_TITLES: Record<RunReport['kind'], string> = {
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
  sql: 'step',
  run: 'step',
};

type Work = JobKind | RunReport['kind'];
/** Those whose objects have row counts. */
const COUNTING_JOBS: Work[] = ['load', 'merge', 'schedule', 'populate', 'batch', 'batchRun', 'batchRestart'];

export const DIFFERENCE_NAMES = {
  missing: 'only in the source',
  extra: 'only in the target',
  different: 'values differ',
};

/** A run's outcome for a notification: what happened, what went wrong, and where. */
export function runSummary(report: RunReport): string {
  const outcome = report.status === 'aborted' ? 'was cancelled' : report.status;
  const warnings = report.objects.flatMap((object) => object.warnings).length;
  const figures = [totals(report), warnings > 0 && counted(warnings, 'warning')].filter(Boolean).join(', ');
  return [
    `${runTitle(report)} ${outcome}${figures && `: ${figures}`}.`,
    ...(report.dryRun ? ['Nothing was changed.'] : []),
    ...failureSentences(report),
    `Environment ${report.environment}, target ${report.target}.`,
  ].join(' ');
}

/** Heads a report that stays on screen, and so says how old it is. */
export function runOrigin(report: RunReport): string {
  const { startedAt, environment, target } = report;
  const when = new Date(startedAt).toLocaleString();
  return `${runTitle(report)} at ${when}: ${totals(report)}. Environment ${environment}, target ${target}`;
}

export function runTitle({ kind, dryRun, batch, workspace }: RunReport): string {
  if (dryRun) return 'Dry run';
  const title = workspace === undefined ? RUN_TITLES[kind] : `${RUN_TITLES[kind]} ${workspace}`;
  if (batch === undefined) return title;
  return kind === 'batch' ? `Batch ${batch}` : `${title} in ${batch}`;
}

/** Tells apart what the engine counts as one: a failure from its bystanders, a skipped step from one already done. */
export function objectStatus({ status, rolledBack, runId }: ObjectReport): Outcome | 'rolled back' | 'done earlier' {
  if (rolledBack) return 'rolled back';
  return status === 'skipped' && runId !== undefined ? 'done earlier' : status;
}

/** Those that failed by themselves. */
export function failuresOf({ objects }: Pick<RunReport, 'objects'>): ObjectReport[] {
  return objects.filter((object) => objectStatus(object) === 'failed');
}

/** Failures first. Row counts are of what succeeded, or is under way. Empty for a run that came to no object. */
export function totals(report: RunReport): string {
  const { kind, status, objects, progress = [] } = report;
  if (objects.length + progress.length === 0) return status === 'succeeded' ? 'nothing to do' : '';
  const all = counted(objects.length + progress.length, OBJECT_NOUNS[kind] ?? 'object');
  const count = (wanted: string): number => objects.filter((object) => objectStatus(object) === wanted).length;
  const tally = (...words: string[]): string[] =>
    words.flatMap((word) => (count(word) > 0 ? `${count(word).toLocaleString('en')} ${word}` : []));
  const rest = tally('rolled back', 'aborted', 'skipped', 'done earlier');
  const [failed, amounts] = [count('failed'), amountsOf(report)];
  const checks = checkCount(objects);
  if (status === 'running') {
    return [`${objects.length} of ${all} done`, ...tally('failed'), ...rest, ...amounts, ...checks].join(', ');
  }
  if (failed + count('aborted') === 0) return [all, ...rest, ...amounts, ...checks].join(', ');
  const rejected = failuresOf(report).reduce((sum, object) => sum + object.rejected, 0);
  const causes = [...checks, ...(rejected > 0 ? [counted(rejected, 'rejected row')] : [])];
  const inBrackets = (parts: string[]): string => (parts.length > 0 ? ` (${parts.join(', ')})` : '');
  // A verify's comparisons are of the failed objects too.
  const [ofAll, ofSucceeded] = kind === 'verify' ? [amounts, []] : [[], amounts];
  return [
    failed > 0 ? `${failed.toLocaleString('en')} of ${all} failed${inBrackets(causes)}` : all,
    ...rest,
    ...tally('succeeded').map((text) => text + inBrackets(ofSucceeded)),
    ...ofAll,
  ].join(', ');
}

export function checkCount(objects: ObjectReport[]): string[] {
  const { length } = objects.flatMap(({ checks = [] }) => checks);
  return length > 0 ? [counted(length, 'failed check')] : [];
}

function amountsOf({ kind, dryRun, objects, progress = [] }: RunReport): string[] {
  const succeeded = objects.filter((object) => object.status === 'succeeded');
  const counts = [...succeeded, ...progress.map(countsSoFar)];
  // Its steps may be of kinds that count no rows.
  if (kind === 'batch' && counts.every((it) => COUNTS.every((name) => it[name] === 0))) return [];
  if (COUNTING_JOBS.includes(kind)) return counts.length > 0 ? [rowCounts(counts, dryRun)] : [];
  // A run read from the history may have neither comparisons nor changes, which must not pass for none found.
  if (!objects.some(({ comparison, changes }) => comparison ?? changes)) return [];
  if (kind === 'verify') return [compared(objects.flatMap((it) => it.comparison ?? []))];
  return [counted(objects.flatMap((object) => object.changes ?? []).length, 'change')];
}

function failureSentences(report: RunReport): string[] {
  const failures = failuresOf(report);
  const [first] = failures;
  const names = failures.slice(0, NAMED_FAILURES).map(({ name }) => name);
  const more =
    failures.length > names.length ? ` and ${(failures.length - names.length).toLocaleString('en')} more` : '';
  // Beside the counts of the others, an object's own "nothing" would read as the run's.
  const isMixed = report.objects.some(({ status }) => status === 'succeeded');
  const error = isMixed
    ? first?.error?.replace(/Nothing was (changed|loaded)\./g, 'This table was not $1.')
    : first?.error;
  return [
    ...(report.error === null ? [] : [report.error]),
    ...(failures.length > 1 ? [`Failed: ${names.join(', ')}${more}.`] : []),
    ...(first && error ? [`${first.name}: ${error}`] : []),
  ];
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
export function objectCounts(kind: Work, report: ObjectReport, dryRun = false): string | undefined {
  if (report.comparison) return compared([report.comparison]);
  if (report.loadType === 'metadata') return undefined;
  return COUNTING_JOBS.includes(kind) && report.status === 'succeeded' ? rowCounts([report], dryRun) : undefined;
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

function rowCounts(reports: RowCounts[], dryRun = false): string {
  const sums = COUNTS.map((name) => ({ name, sum: reports.reduce((sum, report) => sum + report[name], 0) }));
  return sums
    .filter(({ name, sum }) => name === 'read' || sum > 0)
    .map(
      ({ name, sum }) =>
        `${name === 'read' ? counted(sum, 'row') : sum.toLocaleString('en')} ${dryRun ? PLANNED[name] : name}`,
    )
    .join(', ');
}
