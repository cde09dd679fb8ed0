/** What the docs promise of a load's outcome. Nothing here comes from the engine. */
import assert from 'node:assert/strict';
import { FILTERS } from './entry';
import { isFull, looksRefilled, looksReplaced, mustRead, removesRows, startedAgain, type Situation } from './promise';
import { rank, type Values } from './table';

interface Candidate {
  values: Values;
  promised: boolean;
}

/** A cause for which the docs let a load fail. */
export interface Refusal {
  message: RegExp;
  /** False where it depends on rows that the load need not read. */
  certain: boolean;
}

function candidatesOf(situation: Situation): Candidate[] {
  return situation.rows
    .filter(({ values }) => FILTERS[situation.load.entry.filter](values))
    .map((row) => ({ values: row.values, promised: mustRead(row, situation) }));
}

const textOf = (row: Values, fields: string[]): string => JSON.stringify(fields.map((field) => row[field] ?? null));
const sorted = (rows: Values[], fields: string[]): string[] => rows.map((row) => textOf(row, fields)).sort();
const valuesOf = (candidates: Candidate[]): Values[] => candidates.map(({ values }) => values);

function repeatsKey(rows: Values[], key: string[]): boolean {
  return key.length > 0 && new Set(sorted(rows, key)).size < rows.length;
}

export function refusalsOf(situation: Situation): Refusal[] {
  const { load, stored } = situation;
  const { mergeStrategy, key, disabled } = load.entry;
  const candidates = candidatesOf(situation);
  const refusals: Refusal[] = [];
  if (disabled !== undefined && !situation.fields.includes(disabled)) {
    refusals.push({ message: new RegExp(`\\b${disabled}\\b.*unknown-field`), certain: true });
  }
  if (['full', 'direct', 'history'].includes(mergeStrategy) && repeatsKey(valuesOf(candidates), key)) {
    const promised = candidates.filter((candidate) => candidate.promised);
    refusals.push({ message: /more than once/, certain: repeatsKey(valuesOf(promised), key) });
  }
  if (mergeStrategy === 'history' && situation.earlier.at(-1)?.entry.mergeStrategy === 'append') {
    refusals.push({ message: /can't become a history/, certain: true });
  }
  if (!isFull(load) && repeatsKey(stored, key)) refusals.push({ message: /more than once.*full load/, certain: true });
  const keepsValues = keptColumns(situation, stored).some((name) => stored.some((row) => row[name] !== null));
  if (mergeStrategy === 'full' && key.length === 0 && keepsValues && load.flag !== '--allow-deletes') {
    refusals.push({ message: /With no key to tell which/, certain: false });
  }
  const empties = removesRows(load) && stored.length > 0 && candidates.length === 0;
  if (empties && load.flag !== '--allow-deletes') refusals.push({ message: /would empty/, certain: true });
  return refusals;
}

/** Throws unless a load that succeeded may leave these rows. */
export function checkTarget(situation: Situation, target: Values[]): void {
  const { mergeStrategy, key } = situation.load.entry;
  if (mergeStrategy === 'append') checkAppended(situation, target);
  else if (key.length > 0) checkKeyed(situation, target);
  else checkReplaced(situation, target);
}

/** The target's columns that this load brings no values for. */
function keptColumns({ load }: Situation, target: Values[]): string[] {
  return Object.keys(target[0] ?? {}).filter((name) => !load.fields.includes(name) && !name.startsWith('_'));
}

function checkReplaced(situation: Situation, target: Values[]): void {
  const { fields } = situation.load;
  const expected = sorted(valuesOf(candidatesOf(situation)), fields);
  assert.deepEqual(sorted(target, fields), expected, "The target does not have the source's rows.");
  for (const name of keptColumns(situation, target)) {
    const known = [null, ...situation.stored.map((row) => row[name])];
    assert.ok(
      target.every((row) => known.includes(row[name])),
      `"${name}" is not loaded, but has a new value.`,
    );
  }
}

/** Stored rows stay as they are, and each version is there as often as the source has ever had it at one load. */
function checkAppended(situation: Situation, target: Values[]): void {
  const { load, stored } = situation;
  const columns = [...load.fields, ...keptColumns(situation, target)];
  const candidates = candidatesOf(situation);
  for (const v of new Set([...stored, ...target, ...valuesOf(candidates)].map((row) => row.v))) {
    const before = stored.filter((row) => row.v === v);
    const copies = candidates.filter(({ values }) => values.v === v);
    const fresh = valuesOf(copies.slice(before.length)).map((row) => only(row, load.fields));
    const outcomes = [[...before, ...fresh], ...(copies.some(({ promised }) => promised) ? [] : [before])];
    const found = target.filter((row) => row.v === v);
    expectOneOf(outcomes, found, columns, `version ${v}`);
  }
}

function checkKeyed(situation: Situation, target: Values[]): void {
  const { load, stored } = situation;
  const { key } = load.entry;
  const kept = keptColumns(situation, target);
  const candidates = candidatesOf(situation);
  for (const value of new Set(sorted([...stored, ...target, ...valuesOf(candidates)], key))) {
    const hasKey = (row: Values): boolean => textOf(row, key) === value;
    const before = stored.filter(hasKey);
    const versions = candidates.filter(({ values }) => hasKey(values));
    const found = target.filter(hasKey);
    const outcomes = (before.length > 0 ? before : [undefined]).flatMap((old) =>
      outcomesForKey(situation, old, versions),
    );
    expectOneOf(outcomes, found, [...load.fields, ...kept], `key ${value}`);
    const [old, now] = [before[0], found[0]];
    if (before.length === 1 && old && now && textOf(old, load.fields) === textOf(now, load.fields)) {
      assert.equal(now._loaded_at, old._loaded_at, `The row of key ${value} did not change, but was written.`);
    }
  }
}

/** Each outcome is the key's one row, or none. */
function outcomesForKey(situation: Situation, old: Values | undefined, versions: Candidate[]): Values[][] {
  const { load } = situation;
  const { mergeStrategy, watermark, keyIsEnforced } = load.entry;
  const unchanged = old ? [old] : [];
  if (versions.length === 0) return [removesRows(load) ? [] : unchanged];
  const age = ({ [watermark]: stamp }: Values): number => (stamp == null ? -Infinity : rank(stamp));
  const promised = valuesOf(versions.filter((version) => version.promised));
  const newest = valuesOf(versions).filter((row) => promised.every((other) => age(other) <= age(row)));
  // A full load follows the source, unless the catalog itself sets one beside "incremental".
  const asksForNewest = mergeStrategy === 'incremental' && load.entry.loadStrategy === 'full';
  const comparesWithStored =
    !keyIsEnforced && (asksForNewest || (['incremental', 'fullDedupe'].includes(mergeStrategy) && !isFull(load)));
  const outcomes = newest.flatMap((row) => {
    const taken = [{ ...old, ...only(row, load.fields) }];
    // A new version has no value for a field that is not loaded.
    if (mergeStrategy === 'history' && old?.v !== row.v) return [[only(row, load.fields)]];
    if (!old || !comparesWithStored || age(old) <= age(row) || situation.replaced) return [taken];
    // A table whose newest row was deleted looks like one that started again, and either row may then win.
    // So it may with "deletes", where a load that reads everything follows the source.
    const mayMirror = removesRows(load) && !isFull(load);
    const mayBeNew = startedAgain(situation) || looksRefilled(situation) || looksReplaced(situation);
    return mayMirror || mayBeNew ? [taken, unchanged] : [unchanged];
  });
  return promised.length > 0 ? outcomes : [...outcomes, unchanged];
}

function only(row: Values, fields: string[]): Values {
  return Object.fromEntries(fields.map((field) => [field, row[field] ?? null]));
}

function expectOneOf(outcomes: Values[][], found: Values[], columns: string[], what: string): void {
  const show = (rows: Values[]): string => sorted(rows, columns).join(' ') || 'no row';
  const allowed = [...new Set(outcomes.map(show))];
  assert.ok(
    allowed.includes(show(found)),
    `Wrong rows for ${what}, as (${columns.join(', ')}).\n  Found:    ${show(found)}\n  Expected: ${allowed.join('\n        or: ')}`,
  );
}
