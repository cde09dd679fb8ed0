import { Option, type Command } from 'commander';
import type { JobResults, LoadRequest, WatermarkReport } from '../../protocol/jobs';
import { runFailed, showRun } from '../display/run';
import { printFacts } from '../display/table';
import { counted, printableLine } from '../display/text';
import { addParameter, positiveInteger, type ParameterValues } from '../invocation/options';
import { perform } from '../invocation/perform';
import { terminalOf, type Terminal } from '../invocation/terminal';

type LoadOptions = Omit<LoadRequest, 'selectors' | 'parameters'> & { param?: ParameterValues };

export function addLoad(program: Command): void {
  program
    .command('load')
    .description('load objects into the target')
    .argument('[selector...]', 'shop, shop.orders, shop.public.orders or a glob; default: every enabled object')
    .option('--group <group>', 'only the objects with this loadGroup')
    .option('--full', 'read every row, and make this one load a full load')
    .option('--from <value>', 'a backfill: only the rows whose watermark is at or after this')
    .option('--to <value>', 'a backfill: only the rows whose watermark is before this')
    .option('--allow-deletes', 'let the load empty a table or pass maxDeletePercent')
    .option('--param <name=value>', "a parameter's value; repeat a name to give a list", addParameter)
    .option('--jobs <n>', 'how many objects to load at once', positiveInteger)
    .option('--dry-run', 'show the statements and the rows that would change, and change nothing')
    .option('--purge-disabled', 'drop the columns of disabled fields; lists them unless --yes is given')
    .option('--yes', 'confirm --purge-disabled, the end of a history, or emptying a table for a new mask')
    .action((selectors: string[], { param, ...options }: LoadOptions, command: Command) =>
      perform(command, {
        kind: 'load',
        request: { ...options, selectors, parameters: param },
        show: showRun,
        failed: runFailed,
      }),
    );
}

export function addMerge(program: Command): void {
  program
    .command('merge')
    .description('merge the waiting change records of replications, creating the objects that are missing')
    .argument('[selector...]', 'sap or sap.orders; default: every replicated table')
    .option('--dry-run', 'show the statements and the rows that would change, and change nothing')
    .option('--yes', 'confirm a change of settings that removes merged rows')
    .action((selectors: string[], options: { dryRun?: boolean; yes?: boolean }, command: Command) =>
      perform(command, { kind: 'merge', request: { ...options, selectors }, show: showRun, failed: runFailed }),
    );
}

export function addVerify(program: Command): void {
  program
    .command('verify')
    .description('compare the target with its sources, and list the keys that differ')
    .argument('[selector...]', 'shop, shop.orders, shop.public.orders or a glob; default: every enabled object')
    .option('--param <name=value>', "a parameter's value; repeat a name to give a list", addParameter)
    .option('--settled', 'leave out the rows that have changed in the source since the last load')
    .action(
      (selectors: string[], { param, settled }: { param?: ParameterValues; settled?: boolean }, command: Command) =>
        perform(command, {
          kind: 'verify',
          request: { selectors, parameters: param, settled },
          show: showRun,
          failed: runFailed,
        }),
    );
}

export function addWatermark(program: Command): void {
  program
    .command('watermark')
    .description("show or change where an object's next incremental load starts")
    .argument('<object>', 'shop.orders or shop.public.orders')
    .addOption(new Option('--set <value>', 'start the next load at this value').conflicts('reset'))
    .option('--reset', 'make the next load read everything')
    .option('--yes', 'confirm a later value, which passes over rows')
    .action((object: string, options: { set?: string; reset?: boolean; yes?: boolean }, command: Command) =>
      perform(command, { kind: 'watermark', request: { object, ...options }, show: showWatermark }),
    );
}

function showWatermark(report: WatermarkReport, { stdout }: Terminal): void {
  printFacts(stdout, {
    Object: report.name,
    Field: report.field,
    Watermark: report.watermark ?? 'none: the next load reads everything',
    'Newest loaded': report.newest ?? 'not recorded',
    ...(report.passedOver !== undefined && { 'Rows passed over': String(report.passedOver) }),
    Environment: report.environment,
    Target: report.target,
  });
}

export function addPublish(program: Command): void {
  program
    .command('publish')
    .description("write an object's rows to a CSV, Parquet or JSON Lines file, here or in S3")
    .argument('<object>', 'shop.orders or shop.public.orders')
    .requiredOption(
      '--to <file>',
      'the .csv, .parquet, .jsonl or .ndjson file to write, as a path or s3://bucket/key; $name stands for a parameter',
    )
    .option('--param <name=value>', "a parameter's value; repeat a name to give a list", addParameter)
    .option('--where <sql>', 'only the rows that meet this PostgreSQL condition')
    .option('--raw', 'leave CSV text as it is, even where a spreadsheet would run it as a formula')
    .action(
      (
        object: string,
        { param, ...options }: { to: string; where?: string; raw?: boolean; param?: ParameterValues },
        command: Command,
      ) =>
        perform(command, {
          kind: 'publish',
          request: { ...options, object, folder: terminalOf(command).cwd, parameters: param },
          show: showPublish,
        }),
    );
}

function showPublish({ name, file, rows, warnings }: JobResults['publish'], { stdout, stderr }: Terminal): void {
  for (const warning of warnings) stderr.labelled('warning', printableLine(`${name}: ${warning}`));
  stdout.print(printableLine(`Published ${counted(rows, 'row')} of ${name} to ${file}.`));
}
