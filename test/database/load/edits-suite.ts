import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { createProject, objectNamed } from '../../support/project';
import type { FixtureTable, SourceKindFixture } from '../../support/source-fixture';
import { declaredTypes, FIELDS, rowOf, sorted, type Version } from './strategy-suite';

const LOADS = 4;
const HISTORIES_PER_VARIANT = 3;

interface Variant {
  mergeStrategy: string;
  loadStrategy: string;
  /** How the source holds a key: as its primary key, once by habit, once for each stamp, or as often as written. */
  key: 'enforced' | 'single' | 'versions' | 'none';
}

const VARIANTS: Variant[] = ['full', 'incremental'].flatMap((loadStrategy) => {
  const pairs: [string, Variant['key']][] = [
    ['full', 'enforced'],
    ['full', 'single'],
    ['incremental', 'enforced'],
    ['incremental', 'versions'],
    ['fullDedupe', 'versions'],
    ['direct', 'single'],
    ['append', 'none'],
  ];
  if (loadStrategy === 'full') pairs.push(['full', 'none']);
  return pairs.map(([mergeStrategy, key]) => ({ mergeStrategy, loadStrategy, key }));
});

const edit = fc.record({
  action: fc.constantFrom('write', 'write', 'write', 'delete'),
  id: fc.constantFrom(1, 2, 3, null),
  v: fc.constantFrom('a', 'b', 'c', null),
  stamp: fc.constantFrom('same hour', 'next hour', 'next hour', 'none'),
});
const history = fc.array(fc.array(edit, { maxLength: 6, size: 'max' }), { minLength: LOADS, maxLength: LOADS });
type History = typeof history extends fc.Arbitrary<infer T> ? T : never;

/** The source's rows at each load. Stamps never go back, so a load from the watermark must see every change. */
function sourceStates({ key }: Variant, edits: History): Version[][] {
  let rows: Version[] = [];
  let clock = 0;
  return edits.map((batch) => {
    for (const { action, id, v, stamp } of batch) {
      if (stamp === 'next hour') clock++;
      const row: Version = [key === 'enforced' ? (id ?? 0) : id, v, stamp === 'none' ? null : clock];
      const replaces = (old: Version) =>
        key !== 'none' && old[0] === row[0] && (key !== 'versions' || old[2] === row[2]);
      const last = rows.findLastIndex((old) => old[0] === row[0]);
      rows = action === 'delete' ? rows.filter((_, i) => i !== last) : [...rows.filter((old) => !replaces(old)), row];
    }
    return rows;
  });
}

function expectedTarget(
  { mergeStrategy, loadStrategy, key }: Variant,
  target: Version[],
  source: Version[],
): Version[] {
  if (mergeStrategy === 'append') {
    const copies = (rows: Version[], row: Version) => rows.filter((other) => isDeepStrictEqual(other, row)).length;
    return [...target, ...source.filter((row, at) => copies(source.slice(0, at), row) >= copies(target, row))];
  }
  if (key === 'none') return source;
  const mirrors = mergeStrategy === 'fullDedupe' && loadStrategy === 'full';
  const byKey = new Map((mirrors ? [] : target).map((row) => [row[0], row]));
  for (const row of source) {
    const isOlder = (row[2] ?? -1) < (byKey.get(row[0])?.[2] ?? -1);
    if (key !== 'versions' || !isOlder) byKey.set(row[0], row);
  }
  return [...byKey.values()].filter(([id]) => loadStrategy !== 'full' || source.some((row) => row[0] === id));
}

/** Declares the test that compares random source histories with a model. They share each load, to keep it quick. */
export function editsSuite(kind: SourceKindFixture): void {
  it('ends each load of a random source history with the rows of an in-memory model', async () => {
    const project = await createProject();
    const source = await kind.open(project);
    const variants = VARIANTS.filter(({ key }) => kind.enforcesKeys || key !== 'enforced');
    const subjects = variants.flatMap((variant, seed) =>
      fc.sample(history, { seed, numRuns: HISTORIES_PER_VARIANT, unbiased: true }).map((edits, n) => {
        const primaryKey = variant.key === 'enforced' ? ['id'] : undefined;
        const table: FixtureTable = { name: `t_${seed}_${n}`, fields: FIELDS, primaryKey };
        return { variant, table, states: sourceStates(variant, edits), model: [] as Version[] };
      }),
    );
    for (const { table } of subjects) await source.createTable(table);
    const entries = subjects.map(({ table, variant: { key, ...strategies } }) => [
      table.name,
      { ...declaredTypes(kind), ...strategies, watermark: 'at', candidateKey: key === 'none' ? undefined : ['id'] },
    ]);
    project.catalog(Object.fromEntries(entries));
    const target = await project.target.session();

    for (let load = 0; load < LOADS; load++) {
      for (const { table, states } of subjects) await source.setRows(table, states[load]!.map(rowOf));
      const run = await project.json('load', '--allow-deletes');
      for (const subject of subjects) {
        const { variant, table, states, model: before } = subject;
        subject.model = expectedTarget(variant, before, states[load]!);
        const rows = await target.query(`select id, v, at from shop.${table.name}`);
        const { inserted, deleted } = objectNamed(run, table.name);
        const context = { variant, history: states.slice(0, load + 1) };
        assert.deepEqual(
          { ...context, rows: sorted(rows), growth: inserted - deleted },
          { ...context, rows: sorted(subject.model.map(rowOf)), growth: subject.model.length - before.length },
          JSON.stringify(context),
        );
      }
    }

    // The others may keep rows or versions that the source has lost.
    const mirrors = subjects.filter(
      ({ variant: { mergeStrategy, loadStrategy, key } }) =>
        mergeStrategy === 'append' ||
        (loadStrategy === 'full' && !(mergeStrategy === 'incremental' && key === 'versions')),
    );
    await project.json('verify', ...mirrors.map(({ table }) => `shop.${table.name}`));
  });
}
