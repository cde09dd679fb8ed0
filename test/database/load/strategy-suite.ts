import assert from 'node:assert/strict';
import type { Row } from '../../support/postgres';
import { changes, createProject, type Settings } from '../../support/project';
import type { FixtureTable, SourceKindFixture } from '../../support/source-fixture';

export const FIELDS = { id: 'integer', v: 'text', at: 'timestamp' } as const;

/** What gives an object the types of `FIELDS`. A file has no keys and no types but those that its values suggest. */
export function declaredTypes(kind: SourceKindFixture): Settings {
  return kind.enforcesKeys
    ? {}
    : { fields: Object.fromEntries(Object.entries(FIELDS).map(([name, type]) => [name, { type }])) };
}

/** `id`, `v` and the hour of `at`. */
export type Version = [id: number | null, v: string | null, hour: number | null];

export function rowOf([id, v, hour]: Version): Row {
  const at = hour === null ? null : new Date(Date.UTC(2024, 0, 1, hour)).toISOString().slice(0, 19).replace('T', ' ');
  return [id === null ? null : String(id), v, at];
}

export function sorted(rows: Row[]): string[] {
  return rows.map((row) => JSON.stringify(row)).sort();
}

/** Rows in short: `1:a@10 2:b@-`, where `-` is NULL. */
function parse(rows: string): Row[] {
  return (rows.match(/\S+/g) ?? []).map((text) => {
    const [id, v, hour] = text.split(/[:@]/).map((part) => (part === '-' ? null : part));
    return rowOf([id ? Number(id) : null, v ?? null, hour ? Number(hour) : null]);
  });
}

interface Step {
  source: string;
  /** Left out: the same rows as the source. */
  target?: string;
  changes?: Record<string, number>;
  error?: RegExp;
}

interface Scenario {
  title: string;
  settings: Settings;
  primaryKey?: string[];
  steps: Step[];
}

const keyed = { candidateKey: ['id'] };
const versioned = { candidateKey: ['id'], watermark: 'at' };

const SCENARIOS: Scenario[] = [
  {
    title: 'full inserts new rows, updates changed ones and deletes absent ones',
    settings: keyed,
    steps: [
      { source: '1:a@1 2:b@1 3:c@1', changes: { inserted: 3 } },
      { source: '1:a@1 2:B@1 4:d@1', changes: { inserted: 1, updated: 1, deleted: 1 } },
    ],
  },
  {
    title: 'full with no key replaces the contents, repeated rows included',
    settings: {},
    steps: [
      { source: '1:a@1 1:a@1', changes: { inserted: 2 } },
      { source: '1:a@1 2:b@1 2:b@1', changes: { inserted: 3, deleted: 2 } },
    ],
  },
  {
    title: 'a NULL in a key matches NULL',
    settings: { candidateKey: ['id', 'at'] },
    steps: [{ source: '7:a@- 7:x@1' }, { source: '7:b@- 7:x@1', changes: { updated: 1 } }],
  },
  {
    title: 'incremental takes a later row with the same stamp, then changes nothing',
    settings: { mergeStrategy: 'incremental', ...versioned },
    steps: [
      { source: '1:a@10' },
      { source: '1:a@10 2:b@10', changes: { inserted: 1 } },
      { source: '1:a@10 2:b@10', changes: {} },
    ],
  },
  {
    title: 'incremental takes a row with no stamp and never deletes',
    settings: { mergeStrategy: 'incremental', ...versioned },
    steps: [{ source: '1:a@10' }, { source: '2:b@-', target: '1:a@10 2:b@-', changes: { inserted: 1 } }],
  },
  {
    title: 'incremental keeps the newest version of a key that is not enforced, the incoming one on a tie',
    settings: { mergeStrategy: 'incremental', loadStrategy: 'full', ...versioned },
    steps: [
      { source: '1:old@1 1:new@5 2:a@5', target: '1:new@5 2:a@5' },
      { source: '1:old@1 2:b@5', target: '1:new@5 2:b@5', changes: { updated: 1 } },
    ],
  },
  {
    title: 'incremental lets the row read win where the source enforces the key',
    settings: { mergeStrategy: 'incremental', loadStrategy: 'full', watermark: 'at' },
    primaryKey: ['id'],
    steps: [{ source: '1:new@5' }, { source: '1:old@1', changes: { updated: 1 } }],
  },
  {
    title: "fullDedupe mirrors the source's newest version of each key, from the first load on",
    settings: { mergeStrategy: 'fullDedupe', ...versioned },
    steps: [
      { source: '1:new@5 1:old@1 1:none@- 2:b@1', target: '1:new@5 2:b@1', changes: { inserted: 2 } },
      { source: '1:old@1', changes: { updated: 1, deleted: 1 } },
    ],
  },
  {
    title: 'direct lets an older incoming row win',
    settings: { mergeStrategy: 'direct', ...keyed },
    steps: [{ source: '1:new@5 2:b@5' }, { source: '1:old@1', target: '1:old@1 2:b@5', changes: { updated: 1 } }],
  },
  ...['full', 'direct'].map((mergeStrategy) => ({
    title: `${mergeStrategy} fails on a repeated key and shows it, in the first load and later`,
    settings: { mergeStrategy, ...keyed },
    steps: [
      { source: '4711:a@1 4711:b@2', error: /4711/ },
      { source: '4711:a@1', changes: { inserted: 1 } },
      { source: '4711:z@1 4712:a@1 4712:b@2', target: '4711:a@1', error: /4712/ },
    ],
  })),
  {
    title: 'append keeps identical rows, adds each version once and deletes under no load strategy',
    settings: { mergeStrategy: 'append', loadStrategy: 'full' },
    steps: [
      { source: '1:a@1 1:a@1', changes: { inserted: 2 } },
      { source: '1:a@1 1:a@1', changes: {} },
      { source: '1:b@2', target: '1:a@1 1:a@1 1:b@2', changes: { inserted: 1 } },
    ],
  },
];

/** Declares the tests of the merge strategies that hold for every kind of source. */
export function strategySuite(kind: SourceKindFixture): void {
  for (const { title, settings, primaryKey, steps } of SCENARIOS) {
    if (primaryKey && !kind.enforcesKeys) continue;
    it(title, async () => {
      const project = await createProject();
      const source = await kind.open(project);
      const table: FixtureTable = { name: 't', fields: FIELDS, primaryKey };
      await source.createTable(table);
      project.catalog({ t: { ...declaredTypes(kind), ...settings } });
      for (const step of steps) {
        await source.setRows(table, parse(step.source));
        if (step.error) {
          assert.match(await project.loadError(), step.error);
          if (step.target === undefined) continue;
        } else {
          const report = await project.load();
          if (step.changes) assert.deepEqual(changes(report), step.changes, step.source);
        }
        assert.deepEqual(sorted(await project.rows('t', 'id, v, at')), sorted(parse(step.target ?? step.source)));
      }
      if (steps.at(-1)?.target === undefined) await project.json('verify');
    });
  }
}
