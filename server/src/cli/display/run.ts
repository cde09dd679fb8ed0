import type { Comparison, ObjectReport, RowCounts, RunReport } from '../../protocol/runs';
import { describeSubset } from '../../protocol/subset-text';
import type { Output, Outputs } from './output';
import { printTable } from './table';
import { counted, duration, grouped, printableLine } from './text';

const COUNTS = ['read', 'inserted', 'updated', 'deleted'] as const;
const COMPARED = {
  source: 'sourceRows',
  target: 'targetRows',
  missing: 'missing',
  extra: 'extra',
  different: 'different',
} as const;
const TABLES = {
  load: showCounts,
  extract: showSources,
  verify: showComparisons,
  level: showLevels,
  profile: showReads,
  publish: showReads,
  merge: showCounts,
  sql: showCounts,
  run: showLevels,
  batch: showCounts,
  populate: showCounts,
};

const PARTS: Partial<Record<RunReport['kind'], string>> = { extract: 'source', batch: 'step' };
const CHANGE_MARKS = { insert: '+', update: '~', delete: '-' };
/** How many objects a shared warning or error names; the table has the rest. */
const NAMES_SHOWN = 3;

export function runFailed(run: RunReport): boolean {
  return run.status === 'failed' || run.status === 'aborted';
}

/** The counts that a table of these objects has columns for. */
export function countsShown(
  objects: ObjectReport[],
  always: readonly (keyof RowCounts)[] = COUNTS,
): (keyof RowCounts)[] {
  return objects.some(({ rejected }) => rejected > 0) ? [...always, 'rejected'] : [...always];
}

export function durationOf({ startedAt, finishedAt }: RunReport): string | undefined {
  return finishedAt === null ? undefined : duration((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000);
}

/** A program's output has been shown as it came, unless the run is a past one or was on another machine. */
export function showRun(
  run: RunReport,
  { stdout, stderr: problems }: Outputs,
  withOutput = run.workflow !== undefined,
): void {
  for (const object of run.objects) showDetails(stdout, withOutput ? object : { ...object, output: undefined });
  if (run.objects.length > 0) {
    stdout.print();
    TABLES[run.kind](stdout, run.objects);
    stdout.print();
  }
  for (const text of distinct(run.objects, ({ warnings }) => warnings)) problems.labelled('warning', text);
  const errors = distinct(run.objects, ({ error }) =>
    error === null || error === run.error ? [] : run.kind === 'batch' ? error.split('\n') : [error],
  );
  for (const text of run.error === null ? errors : [...errors, run.error]) problems.labelled('error', text);
  stdout.print(summary(run));
}

function showDetails(
  stdout: Output,
  {
    name,
    changes = [],
    statements = [],
    preview = [],
    comparison,
    methodReason,
    subset = [],
    masked = [],
    output,
  }: ObjectReport,
): void {
  const lines = [
    ...(methodReason ? [`Every row was read, because ${methodReason}.`] : []),
    ...changes,
    ...(output ? output.trimEnd().split('\n') : []),
    ...(subset.length > 0 ? describeSubset(subset) : []),
    ...masked.map(
      ({ field, mask, values }) =>
        `${field} is masked by ${mask}: ${values.map((value) => value ?? 'NULL').join(', ')}`,
    ),
    ...statements.flatMap((statement) => `${statement};`.split('\n')),
    ...preview.map(({ change, row }) => `${CHANGE_MARKS[change]} ${row}`),
    ...(comparison?.differences ?? []).map(describeDifference),
  ];
  if (lines.length === 0) return;
  stdout.print(`\n${printableLine(name)}`);
  for (const line of lines) stdout.print(`  ${printableLine(line)}`);
}

function describeDifference({ kind, key, fields }: Comparison['differences'][number]): string {
  return `${kind.padEnd('different'.length)}  ${key}${fields ? ` in ${fields.join(', ')}` : ''}`;
}

function showCounts(stdout: Output, objects: ObjectReport[]): void {
  const counts = countsShown(objects);
  showNumbers(stdout, objects, counts, (object) => counts.map((count) => object[count]));
}

function showReads(stdout: Output, objects: ObjectReport[]): void {
  const counts = countsShown(objects, ['read']);
  showNumbers(stdout, objects, counts, (object) => counts.map((count) => object[count]));
}

function showComparisons(stdout: Output, objects: ObjectReport[]): void {
  const compared = objects.some(({ comparison }) => comparison) ? Object.entries(COMPARED) : [];
  const counts = countsShown(objects, compared.length > 0 ? [] : ['read']);
  showNumbers(stdout, objects, [...compared.map(([title]) => title), ...counts], (object) => [
    ...compared.map(([, count]) => object.comparison?.[count]),
    ...counts.map((count) => object[count]),
  ]);
}

function showNumbers(
  stdout: Output,
  objects: ObjectReport[],
  titles: string[],
  numbersOf: (object: ObjectReport) => (number | undefined)[],
): void {
  const numbers = [...titles, 'time'].map((title) => ({ title, alignRight: true }));
  const hasMethods = objects.some(({ method = 'everything' }) => method !== 'everything');
  const hasTypes = objects.some(({ loadType = 'data' }) => loadType !== 'data');
  const rows = objects.map((object) => [
    object.name,
    object.status,
    ...(hasTypes ? [object.loadType ?? ''] : []),
    ...(hasMethods ? [object.method ?? ''] : []),
    ...numbersOf(object).map((count) => (count === undefined ? '' : grouped(count))),
    object.seconds === undefined ? '' : duration(object.seconds),
  ]);
  printTable(
    stdout,
    [
      { title: 'object' },
      { title: 'status' },
      ...(hasTypes ? [{ title: 'load' }] : []),
      ...(hasMethods ? [{ title: 'method' }] : []),
      ...numbers,
    ],
    rows,
  );
}

function showLevels(stdout: Output, objects: ObjectReport[]): void {
  showNumbers(stdout, objects, [], () => []);
}

function showSources(stdout: Output, sources: ObjectReport[]): void {
  const rows = sources.map(({ name, status, read }) => [name, status, status === 'succeeded' ? grouped(read) : '']);
  printTable(stdout, [{ title: 'source' }, { title: 'status' }, { title: 'objects', alignRight: true }], rows);
}

/** Each message once, after the objects that have it: a server that is down fails them all alike. */
function distinct(objects: ObjectReport[], messagesOf: (object: ObjectReport) => string[]): string[] {
  const names = new Map<string, string[]>();
  for (const object of objects) {
    for (const message of messagesOf(object)) {
      const known = names.get(message);
      if (known) known.push(object.name);
      else names.set(message, [object.name]);
    }
  }
  return [...names].map(([message, all]) => {
    const more = all.length > NAMES_SHOWN ? ` and ${all.length - NAMES_SHOWN} more` : '';
    return `${printableLine(all.slice(0, NAMES_SHOWN).join(', '))}${more}: ${message}`;
  });
}

function summary(run: RunReport): string {
  const time = durationOf(run);
  const outcome = `${run.status === 'running' ? 'is running' : run.status}${time ? ` in ${time}` : ''}`;
  if (run.dryRun) return `Dry run ${outcome}. Nothing was changed.`;
  const failed = run.objects.filter(({ status }) => status === 'failed').length;
  const total = counted(run.objects.length, PARTS[run.kind] ?? 'object');
  return `Run ${run.recorded === false ? '' : `${run.runId} `}${outcome}${failed > 0 ? `: ${failed} of ${total} failed` : ''}.`;
}
