/** The keys under `batches`, with their descriptions and defaults. */
import * as z from 'zod';
import type { StepCommand } from '../model/workspace';
import { additionalParameters } from './overrides';
import { isSchedule } from './schedules';
import { key, naming } from './schema-keys';
import * as value from './values';
import { dottedName, listOf, TEMPLATE_KEYS } from './workspace-schema';

export const DEFAULT_TIMEZONE = 'UTC';

const selectors = naming('selector', listOf(dottedName(3), 0));

export const STEP_KEYS = {
  extract: key(naming('source', listOf(value.name, 0)), 'Records the structure of these sources; `[]` means all.'),
  load: key(selectors, 'Loads these sources or objects; `[]` means all.'),
  verify: key(selectors, 'Compares these sources or objects with the target; `[]` means all.'),
  merge: key(
    naming('replicationSelector', listOf(dottedName(2), 0)),
    'Merges these replications or tables; `[]` means all.',
  ),
  populate: key(naming('workspace', value.name), 'Populates this workspace.'),
  publish: key(naming('selector', dottedName(3)), "Writes this object's rows to a file."),
  sql: key(
    naming('script', value.name),
    'Runs these PostgreSQL statements in one transaction. `$name` stands for a parameter.',
  ),
  sqlFile: key(value.name, "As `sql`, from this file in the catalog's folder."),
  run: key(
    z
      .array(value.text, { error: 'a list of a program and its arguments, such as `[dbt, build]`' })
      .min(1, { error: 'a list of a program and its arguments' }),
    "Runs this program with these arguments, in the catalog's folder. No shell reads them.",
  ),
  continueOnError: key(value.boolean, 'Whether later steps run when this one fails. The batch fails anyway.', false),
  loadGroup: key(value.name, 'For `load`: only the objects of this group.'),
  full: key(value.boolean, 'For `load`: reads everything, whatever the watermarks say.', false),
  allowDeletes: key(value.boolean, 'For `load`: allows deletes beyond `maxDeletePercent`.', false),
  from: key(value.name, 'For `load`: a backfill of the rows whose watermark is at or after this value.'),
  jobs: key(value.count, 'For `load`: how many objects to load at once.'),
  parameters: key(
    TEMPLATE_KEYS.parameters,
    'For `load`, `verify`, `populate`, `publish` and `sql`: values for `$name`, over all others.',
  ),
  dryRun: key(
    value.boolean,
    'For `load`, `merge` and `populate`: counts what would change, and changes nothing.',
    false,
  ),
  purgeDisabled: key(value.boolean, 'For `load`: drops the columns of disabled fields, if `yes` confirms it.', false),
  structureOnly: key(
    value.boolean,
    'For `populate`: creates the missing tables and columns, and copies no rows.',
    false,
  ),
  check: key(value.boolean, 'For `extract`: writes nothing, and fails on drift.', false),
  settled: key(
    value.boolean,
    'For `verify`: leaves out the rows that changed in the source since the last load.',
    false,
  ),
  connection: key(naming('connection', value.name), 'For `sql`: the connection to run on. By default the target.'),
  env: key(z.record(value.name, value.text), 'For `run`: more environment variables. `${NAME}` is filled in.'),
  additionalParameters: key(
    z.union([value.text, additionalParameters]),
    'For `populate`: what `--additional-parameters` takes, as a map or as JSON text.',
  ),
  globalFilter: key(TEMPLATE_KEYS.globalFilter, "For `populate`: replaces the workspace's global filters."),
  tableFilters: key(TEMPLATE_KEYS.tableFilters, "For `populate`: replaces the workspace's table filters."),
  yes: key(
    value.boolean,
    'For `populate`: allows overwriting tables that Tidemark did not create. For `merge`: confirms a change of settings that removes merged rows. For `load`: confirms `purgeDisabled`, and the loss of a history or of rows that a new mask replaces.',
    false,
  ),
  to: key(
    value.name,
    "For `publish`: the .csv, .parquet, .jsonl or .ndjson file to write, from the catalog's folder or at an `s3://` address; `$name` stands for a parameter. For `load`: a backfill of the rows whose watermark is before this value.",
  ),
  where: key(value.text, 'For `publish`: a PostgreSQL condition on the rows.'),
  raw: key(value.boolean, 'For `publish`: leaves CSV text as it is, even where it looks like a formula.', false),
};

/** What each command takes, beside `continueOnError`. */
export const STEP_OPTIONS: Record<StepCommand, (keyof typeof STEP_KEYS)[]> = {
  extract: ['check'],
  load: ['loadGroup', 'full', 'allowDeletes', 'jobs', 'parameters', 'from', 'to', 'dryRun', 'purgeDisabled', 'yes'],
  verify: ['parameters', 'settled'],
  merge: ['dryRun', 'yes'],
  populate: ['parameters', 'additionalParameters', 'globalFilter', 'tableFilters', 'structureOnly', 'dryRun', 'yes'],
  publish: ['to', 'where', 'raw', 'parameters'],
  sql: ['connection', 'parameters'],
  sqlFile: ['connection', 'parameters'],
  run: ['env'],
};

export function isStepCommand(name: string): name is StepCommand {
  return Object.hasOwn(STEP_OPTIONS, name);
}

export const BATCH_KEYS = {
  schedule: key(
    naming(
      'schedule',
      value.textThat('a cron expression such as `0 2 * * *`, or a date-time such as `2030-01-31T02:00`', isSchedule),
    ),
    'When it runs: a cron expression of five fields, or of six with seconds first, or one ISO date-time. By default only on demand.',
  ),
  timezone: key(value.timezone, 'The zone of the schedule, and of `$run_date` and `$run_time`.', DEFAULT_TIMEZONE),
  freshness: key(value.period, 'How old its last success may be before `status` calls it stale.'),
  steps: key(z.array(z.strictObject(STEP_KEYS).partial()), 'The commands to run, in order.'),
};
