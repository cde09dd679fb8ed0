/** The keys under `templates` and `workspaces`, with their descriptions and defaults. */
import * as z from 'zod';
import { parseName } from '../../common/name-pattern';
import { mask } from './mask';
import { key, naming } from './schema-keys';
import * as value from './values';

export const POPULATION_DEFAULTS = {
  readFrom: 'source',
  writeMode: 'overwrite',
  scope: 'all',
  unfiltered: 'copy',
  subset: false,
  fetchSize: 10_000,
  batchCommitSize: 50_000,
  rejectionThreshold: 0,
} as const;

/** A lone value counts as a list of one. */
export function listOf(item: z.ZodType<string>, least: 0 | 1): z.ZodType<string[]> {
  return z.preprocess(
    (given) => (Array.isArray(given) ? (given as unknown[]) : [given]),
    z.array(item).min(least, { error: 'one or more names' }),
  );
}

/** A name or glob of at most so many parts. */
export function dottedName(parts: number): z.ZodType<string> {
  return value.textThat(
    `a name or glob of at most ${parts} parts, with a part that holds a dot in double quotes`,
    (name) => name.trim() !== '' && (parseName(name)?.length ?? Infinity) <= parts,
  );
}

const condition = value.textThat('a SQL condition', (text) => text.trim() !== '' && !text.includes('\0'));

const tables = naming('workspaceTable', listOf(dottedName(3), 1));

const TABLE_FILTER_KEYS = {
  id: key(value.text, 'A label of your own. It has no effect.'),
  filter: key(naming('workspaceFilter', condition), 'A SQL condition. `$name` stands for a parameter.'),
  tables: key(tables, 'The tables that it applies to, by name or glob, in any letter case.'),
  percent: key(value.percent, 'In a subset: starts from this share of the rows that pass, the same ones each time.'),
  limit: key(value.count, 'In a subset: starts from at most this many of the rows that pass, the same ones each time.'),
};

export const tableFilter = z.strictObject(TABLE_FILTER_KEYS).partial();

const hint = z.union([
  value.textThat(
    'session settings, or text for the optimizer with no `*/` or `/*` in it',
    (text) => !/\*\/|\/\*|\0/.test(text),
  ),
  z.record(
    value.textThat("a setting's name, of letters, digits, `_` and `.`", (name) => /^[a-z_][\w.]*$/i.test(name)),
    value.text,
  ),
]);

const HINT_KEYS = {
  tables: key(tables, 'The tables that the hint is for, by name or glob.'),
  source: key(hint, 'Session settings while the table is read, or text for the optimizer.'),
  target: key(hint, 'Session settings while the table is written, or text for the optimizer.'),
};

export const tableHint = z.strictObject(HINT_KEYS).partial();

const prescript = z.union([value.text, z.record(value.name, value.text)]);

export const PRESCRIPT_KEYS = {
  source: key(prescript, 'SQL to run on each source before a schema is read; or a map of it by target schema.'),
  target: key(prescript, 'SQL to run in the sandbox before a schema is written; or a map of it by target schema.'),
};

const maskedField = value.textThat('`table.field`, where either can be a glob', (name) =>
  [2, 3, 4].includes(parseName(name)?.length ?? 0),
);

export const TEMPLATE_KEYS = {
  readFrom: key(
    value.describedChoice({ source: 'Reads the sources.', target: 'Reads the copies that loads have made.' }),
    'Where the rows come from.',
    POPULATION_DEFAULTS.readFrom,
  ),
  writeMode: key(
    value.describedChoice({ overwrite: 'Empties each table first.', append: 'Keeps the rows that are there.' }),
    'What becomes of the rows that a sandbox table holds.',
    POPULATION_DEFAULTS.writeMode,
  ),
  scope: key(
    value.describedChoice({ all: 'Every chosen table.', selective: 'Only the tables that have a table filter.' }),
    'Which of the chosen tables are populated.',
    POPULATION_DEFAULTS.scope,
  ),
  globalFilter: key(
    naming('workspaceFilter', listOf(condition, 0)),
    'One or more SQL conditions. Each applies to the tables that have all its fields and no table filter.',
  ),
  unfiltered: key(
    value.describedChoice({ copy: 'Copies them whole.', skip: 'Leaves them as they are.' }),
    'What to do with the tables that no filter applies to.',
    POPULATION_DEFAULTS.unfiltered,
  ),
  tableFilters: key(
    z.array(tableFilter),
    'Conditions for named tables. A table gets all of its own, in place of the global filter.',
  ),
  subset: key(
    value.boolean,
    'Whether the filters choose only the starting rows, from which references are followed. The other tables then get only related rows.',
    POPULATION_DEFAULTS.subset,
  ),
  whole: key(
    naming('workspaceTable', listOf(dottedName(3), 0)),
    'The tables that a subset copies entire, by name or glob.',
  ),
  masks: key(
    z.record(naming('workspaceField', maskedField), mask),
    'Masks for this workspace alone, by `table.field`.',
  ),
  parameters: key(
    z.record(naming('parameter', value.parameterName), value.textOrList),
    "Values for `$name` in filters, over the catalog's.",
  ),
  hints: key(z.array(tableHint), 'Session settings or optimizer text for named tables.'),
  prescripts: key(z.strictObject(PRESCRIPT_KEYS).partial(), 'SQL to run before each target schema.'),
  fetchSize: key(value.count, 'The most rows to read ahead.', POPULATION_DEFAULTS.fetchSize),
  batchCommitSize: key(value.count, 'How many rows go between savepoints.', POPULATION_DEFAULTS.batchCommitSize),
  rejectionThreshold: key(
    value.countOrUnlimited,
    'How many inserts may fail in one table before its schema is rolled back, or `unlimited`.',
    POPULATION_DEFAULTS.rejectionThreshold,
  ),
};

export const chosenObjects = naming('workspaceObject', listOf(dottedName(2), 0));

export const WORKSPACE_KEYS = {
  purpose: key(value.text, 'What the sandbox is for.'),
  connection: key(
    naming('connection', value.name),
    'The PostgreSQL or embedded connection that holds the sandbox. By default the target.',
  ),
  schemas: key(
    z.record(value.name, z.record(naming('source', value.name), chosenObjects)),
    'What to copy: by target schema, then by source, the names or globs of objects.',
  ),
  template: key(naming('template', value.name), "A template, whose values override the workspace's."),
  ...TEMPLATE_KEYS,
};
