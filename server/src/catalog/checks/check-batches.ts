import { UsageFailure } from '../../protocol/failure';
import type { PopulateRequest } from '../../protocol/workspaces';
import { additionalParametersOf, readStep } from '../batches/read-batch';
import type { Place } from '../diagnostics/diagnostic';
import { listed, ticked } from '../diagnostics/wording';
import type { Catalog } from '../model/model';
import type { StepCommand } from '../model/workspace';
import { isStepCommand, STEP_KEYS, STEP_OPTIONS } from '../schema/batch-schema';
import { cachedFilter } from '../sources/filter-cache';
import { isSet } from '../workspaces/read-workspace';
import { planTables, withOverrides } from '../workspaces/workspace-tables';
import { entriesOf, itemsOf, scalarsOf, valueOf, type Entry, type TreeNode } from '../yaml/tree';
import { checkPublishStep, checkRunStep, checkSqlStep } from './check-steps';
import { knownParameters } from './check-workspaces';
import type { Findings } from './findings';
import { missingParameter } from './missing-parameter';
import { filterNodes, incompleteItems, placeProblems } from './population';
import { stepSelector, type StepContext } from './step-selector';

const COMMANDS = Object.keys(STEP_OPTIONS).map(ticked).join(', ');

const NEEDED_KEYS: Partial<Record<StepCommand, string[]>> = {
  populate: ['populate'],
  publish: ['publish', 'to'],
  sql: ['sql'],
  sqlFile: ['sqlFile'],
  run: ['run'],
};

export function checkBatches(catalog: Catalog, known: StepContext['known'], findings: Findings): void {
  for (const [batch, { key, entries }] of catalog.origins.batches) {
    const context = { catalog, known, path: ['batches', batch], findings };
    const steps = itemsOf(valueOf(entries, 'steps'));
    if (steps.length === 0)
      findings.atPath(context.path, 'missing-setting', key, 'This batch has no `steps`. Add one.');
    for (const step of steps) checkStep(step, batch, context);
  }
}

function checkStep(step: TreeNode, batch: string, context: StepContext): void {
  const { path, findings } = context;
  if (step.kind === 'scalar' || step.kind === 'list') return;
  const entries = entriesOf(step);
  const [command, ...others] = entries.filter(({ key }) => isStepCommand(key.text));
  const kind = command?.key.text ?? '';
  if (!command || !isStepCommand(kind)) {
    // A misspelt command is reported as an unknown key.
    if (entries.some(({ key }) => !Object.hasOwn(STEP_KEYS, key.text))) return;
    return findings.atPath(
      path,
      'invalid-step',
      entries[0]?.key ?? step,
      `This step has no command. Add one of ${COMMANDS}.`,
    );
  }
  for (const { key } of others) {
    const message = `This step already has ${ticked(kind)}. Give ${ticked(key.text)} a step of its own.`;
    findings.atPath(path, 'invalid-step', key, message);
  }
  if (others.length > 0) return;
  checkOptions(kind, command.key, entries, context);
  if (kind === 'sql' || kind === 'sqlFile') return checkSqlStep(command, entries, context);
  if (kind === 'run') return checkRunStep(command, entries, context);
  for (const node of scalarsOf(command.value)) stepSelector(kind, node, context);
  const read = readStep(entries);
  if (read?.kind === 'populate') checkPopulation(read.request, command.value, entries, batch, context);
  if (kind === 'publish') checkPublishStep(entries, context);
}

function checkOptions(kind: StepCommand, command: Place, entries: Entry[], { path, findings }: StepContext): void {
  const allowed = [kind, 'continueOnError', ...STEP_OPTIONS[kind]];
  for (const { key } of entries) {
    if (allowed.includes(key.text) || !Object.hasOwn(STEP_KEYS, key.text)) continue;
    const message = `${ticked(kind)} does not take ${ticked(key.text)}. It takes ${allowed.slice(1).map(ticked).join(', ')}.`;
    findings.atPath(path, 'invalid-step', key, message);
  }
  for (const name of (NEEDED_KEYS[kind] ?? []).filter((key) => !isSet(entries, key))) {
    findings.atPath(path, 'missing-setting', command, `This step needs a value for ${ticked(name)}. Add it.`);
  }
}

function checkPopulation(
  request: PopulateRequest,
  named: Place,
  entries: Entry[],
  batch: string,
  context: StepContext,
): void {
  const { catalog, known, path, findings } = context;
  incompleteItems(entries, path, findings);
  checkAdditional(valueOf(entries, 'additionalParameters'), context);
  const workspace = catalog.workspaces.get(request.workspace);
  if (!workspace) return;
  const settings = withOverrides(workspace.settings, request);
  const parameters = knownParameters(catalog, settings);
  const own = filterNodes(entries);
  if (own.length > 0) placeProblems(planTables(workspace, settings, known).problems, entries, { batch }, findings);
  for (const node of own) missingParameter(node, parameters, () => ({ batch }), findings);
  const missing = [...settings.globalFilter, ...settings.tableFilters.flatMap(({ filter }) => filter ?? [])]
    .filter((text) => !own.some((node) => node.text === text))
    .flatMap((text) => cachedFilter(text).parameters.map(({ name }) => name))
    .filter((name) => !parameters.has(name.toLowerCase()));
  if (missing.length === 0) return;
  const message = `The filters of ${ticked(workspace.name)} have no value for ${listed([...new Set(missing)].map(ticked))}. Add \`parameters\` to this step.`;
  findings.atPath(path, 'missing-parameter', named, message);
}

/** Adds what the check against the schema cannot see: the inside of JSON text, and a parameter's missing half. */
function checkAdditional(node: TreeNode | undefined, { path, findings }: StepContext): void {
  const read = additionalParametersOf(node);
  if (!node || !(read instanceof UsageFailure)) return;
  const told = findings.list().some(({ file, start }) => file === node.file && start >= node.start && start < node.end);
  if (!told) findings.atPath(path, 'invalid-value', node, read.message);
}
