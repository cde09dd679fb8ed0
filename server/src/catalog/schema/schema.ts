/** Every key of a catalog file, with its description and default. */
import * as z from 'zod';
import { spellSize } from '../../common/sizes';
import { parseName } from '../../common/name-pattern';
import type { Level, LevelSettings } from '../../protocol/levels';
import { BATCH_KEYS } from './batch-schema';
import { checks } from './check-schema';
import { mask } from './mask';
import { NOTIFICATION_KEYS } from './notification-schema';
import { REPLICATION_KEYS, WAREHOUSE_KEYS } from './replication-schema';
import { declaring, key, naming } from './schema-keys';
import { TEMPORAL_KEYS } from './temporal-settings';
import * as value from './values';
import { listOf, TEMPLATE_KEYS, WORKSPACE_KEYS } from './workspace-schema';

export const CATALOG_VERSION = 1;

export { BUILT_IN_PARAMETERS } from './values';

export const DEFAULTS = {
  drift: 'auto',
  naming: 'source',
  enabled: true,
  mergeStrategy: 'full',
  rejectionThreshold: 0,
  maxDeletePercent: 50,
  reread: 'auto',
} as const;

export const DEFAULT_LOG_RETAINED = 10 * 2 ** 30;

export const LEVEL_DEFAULTS: LevelSettings = {
  lockToManaged: true,
  default: 'managed',
  lockDefault: false,
  sampleProbability: 0.01,
};

const level = value.describedChoice<Level>({
  managed: 'The target keeps the data, with its rejects, profile and sample.',
  registered: 'A load reads the source and keeps a profile and a sample, but no copy.',
  addressed: 'A load refreshes the metadata and reads no rows.',
});

export const FIELD_KEYS = {
  enabled: key(value.boolean, 'Whether the field is read. A disabled field stays in the source.', DEFAULTS.enabled),
  as: key(value.name, "The column's name in the target. Settings keep the field's own. A change renames it in place."),
  type: key(value.targetType, "The column's type in the target, in place of the one that follows from the source."),
  mask: key(mask, 'Replaces its values as they are read, in every copy and in the fields that refer to it.'),
  businessName: key(value.text, 'What people call the field.'),
  description: key(value.text, 'What the field holds.'),
};

const field = z.union([value.boolean, z.strictObject(FIELD_KEYS).partial()]);

export const OBJECT_KEYS = {
  enabled: key(
    value.boolean,
    'Whether the object is loaded. An object that no entry matches is not.',
    DEFAULTS.enabled,
  ),
  level: key(level, "How much of the object the target keeps. By default the source's level."),
  sampleProbability: key(
    value.probability,
    "The chance that a row goes into the sample; 0 keeps none. By default the source's.",
  ),
  mergeStrategy: key(
    value.describedChoice({
      full: 'Adds new rows and updates changed ones. With no key, it replaces all rows.',
      incremental: 'Merges by key. Where the source lets a key repeat, the latest row by the watermark stays.',
      fullDedupe: 'Keeps one row for each key: the latest by the watermark.',
      direct: 'Merges by key without comparing versions: the incoming row replaces the stored one.',
      append: 'Adds the rows that the target does not have yet. For logs and events.',
      history: 'Keeps each version of a row that a load saw, with `_valid_from` and `_valid_to`.',
    }),
    'How the rows read are combined with those in the target.',
    DEFAULTS.mergeStrategy,
  ),
  loadStrategy: key(
    value.describedChoice({
      full: 'Mirrors the source, deletions included. From PostgreSQL it fetches only the rows that were written since.',
      incremental: 'Reads on from the watermark, or all rows if there is none.',
      log: "Mirrors the source, by reading the rows whose keys are in the database's log. It needs `log setup`.",
    }),
    'Which rows are read. By default `full` under the merge strategies `full`, `fullDedupe` and `history`, and else `incremental`.',
  ),
  deletes: key(
    value.describedChoice({
      hard: 'Removes its row. Under `history`, closes its version.',
      soft: 'Keeps its row, with the time in `_deleted_at`.',
      ignore: 'Keeps its row as it is.',
    }),
    'What becomes of a key that has left the source or the filter. By default `hard` for a full or log load, and `ignore` for an incremental one.',
  ),
  watermark: key(
    naming('watermarkField', value.name),
    'The timestamp, date or integer field that rises when a row changes.',
  ),
  lookback: key(
    value.lookback,
    'How far before the watermark to start: a duration such as `90s`, `5m`, `12h` or `30d`, or a count for an integer. It replaces the check below the watermark.',
  ),
  candidateKey: key(
    naming('field', value.names),
    'The fields that identify a row. By default the primary key, or else a unique index whose fields are never NULL.',
  ),
  sql: key(
    naming('query', value.text),
    "One SELECT in the source's dialect, which makes this entry an object of its own. `$name` stands for a parameter.",
  ),
  sqlFile: key(value.name, "As `sql`, from this file in the catalog's folder."),
  where: key(naming('filter', value.text), 'A SQL condition that the source applies. `$name` stands for a parameter.'),
  fields: key(
    z.record(naming('field', value.name), field),
    'Settings by field. `false` leaves a field out; `"*": false` leaves out all that are not listed.',
  ),
  table: key(value.name, "The target table's name. By default the object's own."),
  description: key(value.text, "The target table's comment. By default the source's."),
  options: key(z.record(naming('option', value.name), value.textOrList), "Options of the source's connector."),
  loadGroup: key(value.name, 'A number or name that `load --group` selects.'),
  rejectionThreshold: key(
    value.countOrUnlimited,
    'How many rows one load may reject without failing, or `unlimited`.',
    DEFAULTS.rejectionThreshold,
  ),
  maxDeletePercent: key(
    value.percent,
    "The share of a table's rows that a load may delete without `--allow-deletes`. Under 100 rows, only emptying the table is stopped. 100 allows any.",
    DEFAULTS.maxDeletePercent,
  ),
  reread: key(
    value.describedChoice({ auto: 'The next load reads everything.', manual: 'Waits for `load --full`.' }),
    'Whether a change that voids the watermark makes the next load read everything, or waits for `load --full`.',
    DEFAULTS.reread,
  ),
  checks: key(
    checks,
    'What the table must pass before a load commits. They add to those of `defaults` and of globs; `[]` drops those.',
  ),
  freshness: key(value.period, 'How old its last successful load may be before `status` calls it stale.'),
  variations: key(z.unknown(), 'Reserved. It has no effect.'),
};

const object = z.strictObject(OBJECT_KEYS).partial();

const objectName = value.textThat(
  '`object` or `schema.object`, with a part that holds a dot in double quotes',
  (name) => (parseName(name)?.length ?? Infinity) <= 2,
);

export const REFERENCE_KEYS = {
  from: key(naming('referenceObject', objectName), 'The object whose rows refer to others.'),
  fields: key(naming('referenceField', value.names), 'Its fields that hold the key of the other object.'),
  to: key(naming('referenceObject', objectName), 'The object that they refer to.'),
  toFields: key(naming('referenceField', value.names), "That object's key. By default its primary key."),
  where: key(value.text, 'A SQL condition on the referring row, where only some rows refer to that object.'),
  follow: key(
    value.describedChoice({
      both: 'A subset also takes the rows that refer to its rows.',
      up: 'A subset only adds the rows that its rows refer to.',
    }),
    'Which way a subset follows it. It can be set for a foreign key of the database too.',
    'both',
  ),
};

export const SOURCE_KEYS = {
  connection: key(
    naming('connection', value.name),
    "The connection to read from. By default the one with the source's name.",
  ),
  schema: key(value.name, "The target schema for the source's tables. By default the source's name."),
  naming: key(
    value.describedChoice({
      source: 'As in the source.',
      snake_case: 'In small letters, with `_` between words: `OrderID` becomes `order_id`.',
    }),
    'What tables and columns are called in the target, unless `table` or `as` says. A change renames them in place.',
    DEFAULTS.naming,
  ),
  timezone: key(value.sourceTimezone, "The zone of timestamps that carry none. By default the source server's."),
  drift: key(
    value.describedChoice({ auto: 'Follows the change.', hold: 'Fails until `extract` has recorded the change.' }),
    'Whether a load follows a change of structure, or fails until `extract` has recorded it.',
    DEFAULTS.drift,
  ),
  level: key(
    level,
    'The level that its objects inherit. By default the one it was loaded at, or else `settings.levels.default`.',
  ),
  sampleProbability: key(
    value.probability,
    'The chance that a row goes into its sample; 0 keeps none. By default `settings.levels.sampleProbability`.',
  ),
  readers: key(listOf(value.name, 0), 'Roles of the target that may read the target schema, also its later tables.'),
  maxLogRetained: key(
    value.size,
    'How much log the server may hold back for `loadStrategy: log` before `status` fails.',
    spellSize(DEFAULT_LOG_RETAINED),
  ),
  references: key(
    z.array(z.strictObject(REFERENCE_KEYS).partial()),
    "Foreign keys that the database doesn't declare, for subsets and masks to follow.",
  ),
  kinds: key(
    value.oneOrMore(
      value.describedChoice({ table: 'Tables.', view: 'Views.', materializedView: 'Materialized views.' }),
    ),
    "The kinds of a database's objects that globs match. By default every kind.",
  ),
  defaults: key(object, 'Settings that every object of the source starts from.'),
  objects: key(
    z.record(naming('object', objectName), object),
    'What to load, by name or glob. `"*"` takes every object.',
  ),
};

const sourceName = value.textThat('usable as a file name, with none of / \\ : * ? " < > | and no leading dot', (name) =>
  /^(?![. ])[^\p{Cc}/\\:*?"<>|]+$/u.test(name),
);

export const LEVEL_KEYS = {
  lockToManaged: key(
    value.boolean,
    'Whether every object must be managed. Once a run has used a lower level, the target refuses `true`.',
    LEVEL_DEFAULTS.lockToManaged,
  ),
  default: key(level, 'The level of a source that names none and has not been loaded yet.', LEVEL_DEFAULTS.default),
  lockDefault: key(value.boolean, 'Whether the default level is the only one allowed.', LEVEL_DEFAULTS.lockDefault),
  sampleProbability: key(
    value.probability,
    "The chance that a row goes into its object's sample, which holds 1,000 rows at most; 0 keeps none.",
    LEVEL_DEFAULTS.sampleProbability,
  ),
};

export const SETTINGS_KEYS = {
  openLineage: key(
    value.text,
    "The URL that gets an OpenLineage event at each run's start and end. Empty turns it off.",
  ),
  historyRetention: key(
    value.retention,
    'How long the target keeps runs and rejected rows. A bare number is days. By default they stay.',
  ),
  maskSecret: key(
    value.text,
    'What masks are keyed by: 16 characters or more, as `${NAME}`. Another secret gives other values.',
  ),
  levels: key(z.strictObject(LEVEL_KEYS).partial(), 'Which levels objects may have, and the size of samples.'),
  temporal: key(
    z.strictObject(TEMPORAL_KEYS).partial(),
    'Runs batches on Temporal, over the machines that run `tidemark worker`.',
  ),
};

export const CATALOG_KEYS = {
  version: key(value.version, 'The format of this file.', CATALOG_VERSION),
  connections: key(
    z.record(declaring('connection', value.name), value.text),
    'Databases by name. `${NAME}` and `${NAME:-default}` are filled in from the environment or `.env`.',
  ),
  target: key(
    naming('connection', value.name),
    'The PostgreSQL or embedded connection to load into. By default an embedded database.',
  ),
  parameters: key(
    z.record(declaring('parameter', value.parameterName), value.textOrList),
    'Values for `$name` in filters.',
  ),
  settings: key(z.strictObject(SETTINGS_KEYS).partial(), 'What holds for the whole catalog.'),
  sources: key(
    z.record(declaring('source', sourceName), z.strictObject(SOURCE_KEYS).partial()),
    'What to read, by source name.',
  ),
  warehouses: key(
    z.record(declaring('warehouse', value.name), z.strictObject(WAREHOUSE_KEYS).partial()),
    'What merges can run with, by name: settings, a role, a connection.',
  ),
  replications: key(
    z.record(declaring('replication', sourceName), z.strictObject(REPLICATION_KEYS).partial()),
    'Staging tables of change records in the target, to merge into current tables.',
  ),
  templates: key(
    z.record(declaring('template', value.name), z.strictObject(TEMPLATE_KEYS).partial()),
    'Population settings by name, for workspaces to share.',
  ),
  workspaces: key(
    z.record(declaring('workspace', value.name), z.strictObject(WORKSPACE_KEYS).partial()),
    'Sandboxes by name, each filled with a filtered copy of source tables.',
  ),
  batches: key(
    z.record(declaring('batch', value.name), z.strictObject(BATCH_KEYS).partial()),
    'Commands that run in order, on demand or on a schedule.',
  ),
  notifications: key(
    z.record(declaring('notification', value.name), z.strictObject(NOTIFICATION_KEYS).partial()),
    'Who is told of failed runs and other events, by name.',
  ),
};

export const catalogSchema = z.strictObject(CATALOG_KEYS).partial();
