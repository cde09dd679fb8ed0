import { Option, type Command } from 'commander';
import { UsageFailure } from '../../protocol/failure';
import type { RunReport } from '../../protocol/runs';
import type { PopulateRequest } from '../../protocol/workspaces';
import { runFailed, showRun } from '../display/run';
import { printableLine } from '../display/text';
import { addParameter, type ParameterValues } from '../invocation/options';
import { perform, quietContext, runInEngine } from '../invocation/perform';
import type { Terminal } from '../invocation/terminal';

interface PopulateOptions extends Pick<PopulateRequest, 'globalFilter' | 'structureOnly' | 'dryRun' | 'yes'> {
  param?: ParameterValues;
  tableFilters?: string;
  additionalParameters?: string;
  createBatch?: string;
  execute?: boolean;
}

export function addPopulate(program: Command): void {
  program
    .command('populate')
    .description("fill a workspace's schemas with filtered rows")
    .argument('<workspace>', 'its name under "workspaces"')
    .option('--param <name=value>', "a parameter's value; repeat a name to give a list", addParameter)
    .option('--global-filter <sql>', 'replaces the global filters; repeat it to give several', addFilter)
    .option('--table-filters <json>', 'replaces the table filters: [{"filter": "id = 1", "tables": ["t"]}]')
    .option(
      '--additional-parameters <json>',
      'write_mode, fetch_size, batch_commit_size, rejection_threshold, dynamic_parameters',
    )
    .option('--structure-only', 'create the missing tables and columns, and copy no rows')
    .option('--dry-run', "show each table's filter and row count, and change nothing")
    .option('--yes', 'confirm overwriting tables that Tidemark did not create')
    .addOption(new Option('--create-batch <name>', 'save this population as a step of a batch').conflicts('dryRun'))
    .option('--execute', 'run the batch of --create-batch too')
    .action(populate);
}

function addFilter(filter: string, earlier: string[] = []): string[] {
  return [...earlier, filter];
}

async function populate(workspace: string, options: PopulateOptions, command: Command): Promise<void> {
  const { createBatch: batch, execute } = options;
  if (execute && batch === undefined) throw new UsageFailure('--execute runs a new batch. Add --create-batch NAME.');
  const step = await requestOf(workspace, options);
  if (batch === undefined) return perform(command, { kind: 'populate', request: step, show, failed: runFailed });
  if (!execute) {
    return perform(command, {
      kind: 'createBatch',
      request: { batch, step },
      show: ({ file }, { stdout }) =>
        stdout.print(printableLine(`Saved the population in batch "${batch}" in ${file}.`)),
    });
  }
  // Not through `perform`, since --json prints one document: the run's.
  await runInEngine('createBatch', { batch, step }, quietContext(command));
  return perform(command, { kind: 'batchRun', request: { name: batch }, show: showRun, failed: runFailed });
}

async function requestOf(workspace: string, options: PopulateOptions): Promise<PopulateRequest> {
  const { parseAdditionalParameters, parseTableFilters } = await import('../../catalog/schema/overrides.js');
  const { param, globalFilter, tableFilters, additionalParameters, structureOnly, dryRun, yes } = options;
  const additional = additionalParameters === undefined ? {} : parseAdditionalParameters(additionalParameters);
  return {
    workspace,
    ...additional,
    ...(param && { parameters: { ...additional.parameters, ...param } }),
    ...(globalFilter && { globalFilter }),
    ...(tableFilters !== undefined && { tableFilters: parseTableFilters(tableFilters) }),
    structureOnly,
    dryRun,
    yes,
  };
}

function show(run: RunReport, terminal: Terminal): void {
  for (const { name, table, filter, status } of run.dryRun ? run.objects : []) {
    if (status === 'succeeded') terminal.stdout.print(printableLine(`${table} from ${name}: ${filter ?? 'no filter'}`));
  }
  showRun(run, terminal);
}
