/** The keys under `warehouses` and `replications`, with their descriptions and defaults. */
import * as z from 'zod';
import { isGlob, parseName } from '../../common/name-pattern';
import type { ReplicaKind } from '../model/replication';
import { key, naming } from './schema-keys';
import * as value from './values';

export const EMPTY_FLAG = '<empty>';

/** As a catalog would spell them. */
export const REPLICATION_DEFAULTS = {
  enabled: 'true',
  insertFlag: 'I',
  updateFlag: 'U',
  deleteFlag: 'D',
  deleteType: 'soft',
  showSoftDeletes: 'false',
  unchangedValue: '__debezium_unavailable_value',
  rejectionThreshold: '0',
  mergePeriod: '5m',
  controllerPeriod: '1m',
  cleanupStaging: 'false',
  stagingRetention: '30d',
  backupRetention: '30d',
  statisticsRetention: '90d',
} as const;

export const DEFAULT_SUFFIXES: Record<ReplicaKind, string> = {
  table: '_merge',
  view: '_view',
  stream: '_stream',
  task: '_task',
};

const FLAGS = `one or more values, as a list or with commas between them, with \`${EMPTY_FLAG}\` for a blank one`;

const flag = value.fromText(FLAGS, (text) => {
  const trimmed = text.trim();
  if (text.includes('\0')) return undefined;
  return trimmed.toLowerCase() === EMPTY_FLAG ? '' : trimmed;
});

const flags = z.preprocess(
  // A stray comma must not make a flag of the blank value.
  (given) => (typeof given === 'string' && !/(?:^|,)\s*,|,\s*$/.test(given) ? given.split(',') : given),
  z.array(flag, { error: FLAGS }).min(1, { error: FLAGS }),
);

const KINDS: Record<ReplicaKind, string> = {
  table: 'the merge table, which has a row for each key',
  view: 'the view, which is current without a merge',
  stream: 'the stream, which shows the waiting records',
  task: 'the task, a procedure that merges',
};

function byKind(schemaOf: (kind: ReplicaKind) => z.ZodType<string>): z.ZodType {
  const kinds = Object.keys(KINDS) as ReplicaKind[];
  return z.strictObject(Object.fromEntries(kinds.map((kind) => [kind, schemaOf(kind)]))).partial();
}

const stagingField = naming('stagingField', value.name);
const defaults = REPLICATION_DEFAULTS;

export const TABLE_KEYS = {
  enabled: key(
    value.boolean,
    'Whether records are merged. `false` backs the merge table up and removes the objects.',
    defaults.enabled,
  ),
  candidateKey: key(naming('stagingField', value.names), 'The fields that say which row a record changes. Required.'),
  timestampField: key(stagingField, "The field, of any ordered type, that decides a key's last record. Required."),
  sequenceField: key(
    stagingField,
    'The field that orders records with the same timestamp. Without it, the one written to staging later wins.',
  ),
  changeField: key(stagingField, 'The field whose flag tells the kind of change. Required.'),
  insertFlag: key(flags, `What marks an insert: ${FLAGS}.`, defaults.insertFlag),
  updateFlag: key(flags, `What marks an update: ${FLAGS}.`, defaults.updateFlag),
  deleteFlag: key(flags, 'What marks a delete: one or more values, none of them blank.', defaults.deleteFlag),
  deleteType: key(
    value.describedChoice({ soft: 'The row stays, with `_deleted` true.', hard: 'The row is removed.' }),
    'What a delete does to the merge table.',
    defaults.deleteType,
  ),
  showSoftDeletes: key(value.boolean, 'Whether the view shows soft-deleted rows.', defaults.showSoftDeletes),
  unchangedValue: key(
    value.name,
    'The text that a record carries in place of a value that did not change. The earlier value stays.',
    defaults.unchangedValue,
  ),
  rejectionThreshold: key(
    value.countOrUnlimited,
    'How many records one merge may reject without failing, or `unlimited`. The others are merged either way.',
    defaults.rejectionThreshold,
  ),
  warehouse: key(naming('warehouse', value.name), 'The entry under `warehouses` that merges run with.'),
  mergePeriod: key(value.period, 'How often the controller merges.', defaults.mergePeriod),
  deltaSize: key(value.count, 'The number of waiting records at which the controller merges ahead of the period.'),
  controllerPeriod: key(value.period, 'How often the controller looks for work.', defaults.controllerPeriod),
  freshness: key(value.period, 'How old its last merge may be while records wait, before `status` calls it stale.'),
  suffixes: key(
    byKind((kind) => key(value.text, `Ends the name of ${KINDS[kind]}.`, DEFAULT_SUFFIXES[kind])),
    "What follows the staging table's name in the name of each object.",
  ),
  schemas: key(
    byKind((kind) => key(value.name, `The schema of ${KINDS[kind]}.`)),
    'Where each object goes. By default the staging schema.',
  ),
  cleanupStaging: key(value.boolean, 'Whether the controller removes merged staging rows.', defaults.cleanupStaging),
  stagingRetention: key(
    value.retention,
    'How long merged rows stay in staging under `cleanupStaging`. A bare number is days.',
    defaults.stagingRetention,
  ),
  backupRetention: key(
    value.retention,
    "How long a backup is kept. A bare number is days. Unless this is set, the only copy of a table's rows stays.",
    defaults.backupRetention,
  ),
  statisticsRetention: key(
    value.retention,
    "How long a merge's statistics are kept. A bare number is days.",
    defaults.statisticsRetention,
  ),
};

const tableName = value.textThat("one table's name, in double quotes if it holds a dot or a `*`", (name) => {
  const parts = parseName(name);
  return parts !== undefined && parts.length <= 2 && !parts.some(isGlob);
});

export const REPLICATION_KEYS = {
  schema: key(value.name, "The target schema that holds the staging tables. By default the replication's name."),
  ...TABLE_KEYS,
  tables: key(
    z.record(naming('stagingTable', tableName), z.strictObject(TABLE_KEYS).partial()),
    "The staging tables to merge, by name. Each may override the replication's settings.",
  ),
};

const settingName = value.textThat('a PostgreSQL setting such as `work_mem`', (name) =>
  /^[a-z_]\w*(?:\.[a-z_]\w*)*$/i.test(name),
);

export const WAREHOUSE_KEYS = {
  settings: key(z.record(settingName, value.text), 'PostgreSQL settings for a merge, such as `work_mem: 512MB`.'),
  role: key(value.name, 'The role that a merge runs as.'),
  connection: key(naming('connection', value.name), "Another connection to the target's database, for merges."),
};
