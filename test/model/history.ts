/** A history is plain data, so that fast-check can shrink it and a failure can print it. */
import fc from 'fast-check';

export const SOURCE_KINDS = ['postgres', 'mariadb', 'sqlite', 'csv'] as const;
export type SourceKind = (typeof SOURCE_KINDS)[number];

/** The object's entry in the catalog, and the login that reads it. */
export interface Settings {
  mergeStrategy: 'full' | 'incremental' | 'fullDedupe' | 'direct' | 'append' | 'history';
  deletes: 'default' | 'hard' | 'soft' | 'ignore';
  loadStrategy: 'default' | 'full' | 'incremental' | 'log';
  key: 'default' | 'id' | 'grp' | 'id,grp';
  /** A time, a number that every write draws anew, and a number that only an insert draws. */
  watermark: 'at' | 'seq' | 'id';
  lookback: 'none' | 'zero' | 'short' | 'long';
  filter: 'none' | 'grp <> 1' | 'grp < 2';
  /** Whether one of the fields that DDL can change is disabled. */
  disable: boolean;
  /** A reader has only SELECT. */
  login: 'owner' | 'reader';
}

/**
 * `now` is the writer's clock or counter, and `lagging` an application's clock that is four seconds behind. `backdated`
 * is hours old, `tied` repeats the table's highest stamp, and `kept` leaves an updated row's stamp as it was.
 */
export type Stamp = 'now' | 'lagging' | 'backdated' | 'tied' | 'kept' | 'null';

/** `row` and `field` pick one of those that there are by then. */
export type Write =
  | { do: 'insert'; grp: number | null; stamp: Stamp }
  | { do: 'update'; row: number; grp: number | null | 'same'; stamp: Stamp }
  | { do: 'copy' | 'delete'; row: number };

export type Step =
  | Write
  /** A transaction that stays open, or prepared, for that many loads. Another writer may overtake it with an insert. */
  | { do: 'begin'; writes: Write[]; overtaken: boolean; loads: number; prepared: boolean; end: 'commit' | 'rollback' }
  | { do: 'truncate'; rows: number; stamp: 'now' | 'backdated' }
  /** The same ids and stamps come back with other values, less the last `without` rows. */
  | { do: 'recreate'; without: number; primaryKey: boolean }
  | { do: 'add field'; filled: boolean }
  | { do: 'drop field' | 'rename field' | 'widen field'; field: number }
  | { do: 'set'; settings: Partial<Settings> };

/** Some steps, and then a load. */
export interface Round {
  steps: Step[];
  flag: 'none' | '--full' | '--allow-deletes';
}

export interface History {
  source: SourceKind;
  primaryKey: boolean;
  rows: number;
  settings: Settings;
  rounds: Round[];
}

/** A value that is listed twice comes twice as often. Shrinking moves towards the first. */
const oneOf = fc.constantFrom;

const SETTINGS: { [K in keyof Settings]: fc.Arbitrary<Settings[K]> } = {
  mergeStrategy: oneOf('incremental', 'incremental', 'direct', 'append', 'append', 'full', 'fullDedupe', 'history'),
  deletes: oneOf('default', 'default', 'default', 'hard', 'soft', 'ignore'),
  loadStrategy: oneOf('default', 'default', 'default', 'incremental', 'incremental', 'full'),
  key: oneOf('default', 'default', 'default', 'default', 'default', 'default', 'id', 'id,grp', 'grp'),
  watermark: oneOf('at', 'at', 'seq', 'id'),
  lookback: oneOf('none', 'none', 'none', 'none', 'none', 'none', 'zero', 'zero', 'zero', 'short', 'long'),
  filter: oneOf('none', 'none', 'none', 'grp <> 1', 'grp < 2'),
  disable: oneOf(false, false, true),
  login: oneOf('owner', 'reader'),
};

const pick = fc.nat(7);
const grp = oneOf(0, 1, 2, 3, null);
const stamp = oneOf('now', 'now', 'now', 'now', 'lagging', 'lagging', 'backdated', 'tied', 'kept', 'null');

function record<T>(fields: { [K in keyof T]: fc.Arbitrary<T[K]> }): fc.Arbitrary<T> {
  return fc.record(fields, { noNullPrototype: true }) as fc.Arbitrary<T>;
}

function weighted<T>(...choices: [number, fc.Arbitrary<T>][]): fc.Arbitrary<T> {
  return fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
}

const write = weighted<Write>(
  [4, record({ do: oneOf('insert'), grp, stamp })],
  [3, record({ do: oneOf('update'), row: pick, grp: fc.oneof(oneOf('same'), grp), stamp })],
  [2, record({ do: oneOf('delete', 'copy'), row: pick })],
);

const oneSetting = fc.oneof(
  ...Object.entries(SETTINGS).map(([name, values]) => values.map((value): Partial<Settings> => ({ [name]: value }))),
);

const slow = record<Step & { do: 'begin' }>({
  do: oneOf('begin'),
  writes: fc.array(write, { minLength: 1, maxLength: 2 }),
  overtaken: oneOf(false, true, true, true),
  loads: oneOf(1, 1, 2),
  prepared: oneOf(false, false, true),
  end: oneOf('commit', 'commit', 'commit', 'commit', 'commit', 'rollback'),
});

/** Most of these make the next load read everything, which would hide a row that a watermark passed over. So they are few. */
const upheaval = weighted<Step>(
  [2, record({ do: oneOf('truncate'), rows: fc.nat(5), stamp: oneOf('now', 'backdated') })],
  [2, record({ do: oneOf('recreate'), without: oneOf(0, 0, 1, 2), primaryKey: oneOf(true, false) })],
  [1, record({ do: oneOf('add field'), filled: fc.boolean() })],
  [3, record({ do: oneOf('drop field', 'rename field', 'widen field'), field: pick })],
  [5, record({ do: oneOf('set'), settings: oneSetting })],
);

const round = record<Round>({
  steps: fc.array(weighted<Step>([3, write], [2, slow], [1, upheaval]), { minLength: 1, maxLength: 5, size: 'max' }),
  flag: weighted<Round['flag']>([8, oneOf('none')], [1, oneOf('--allow-deletes')], [1, oneOf('--full')]),
});

export function histories(sources: readonly SourceKind[], plain = false): fc.Arbitrary<History> {
  const all = record<History>({
    source: oneOf(...sources),
    primaryKey: oneOf(true, true, false),
    rows: fc.integer({ min: 1, max: 4 }),
    settings: record(SETTINGS),
    rounds: fc.array(round, { minLength: 1, maxLength: 4, size: 'max' }),
  });
  return plain ? all.filter((history) => !/"(history|hard|soft|ignore)"/.test(JSON.stringify(history))) : all;
}

/** The same history by the log, which takes a key and a login that may read it. */
export function byLog(history: History): History {
  const fixed = { loadStrategy: 'log', login: 'owner' } as const;
  const rounds = history.rounds.map(({ steps, flag }) => ({
    steps: steps.map((step) => (step.do === 'set' ? { ...step, settings: { ...step.settings, ...fixed } } : step)),
    flag,
  }));
  return { ...history, primaryKey: true, settings: { ...history.settings, ...fixed }, rounds };
}
