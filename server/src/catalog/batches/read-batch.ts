/** Takes what is valid of a batch; the checks report the rest. */
import { UsageFailure } from '../../protocol/failure';
import type { PopulationOverrides } from '../../protocol/workspaces';
import type { Batch, BatchStep } from '../model/workspace';
import { BATCH_KEYS, DEFAULT_TIMEZONE, isStepCommand, STEP_KEYS } from '../schema/batch-schema';
import { parseAdditionalParameters, readAdditionalParameters, withoutUnset } from '../schema/overrides';
import { nestedValue, readNested, readValue } from '../schema/values';
import { readParameters, readSettings } from '../workspaces/read-workspace';
import { entriesOf, itemsOf, scalarsOf, valueOf, type Entry, type TreeNode } from '../yaml/tree';

export function readBatch(name: string, entries: Entry[]): Batch {
  return {
    name,
    schedule: readValue(BATCH_KEYS.schedule, valueOf(entries, 'schedule')),
    timezone: readValue(BATCH_KEYS.timezone, valueOf(entries, 'timezone')) ?? DEFAULT_TIMEZONE,
    freshness: readValue(BATCH_KEYS.freshness, valueOf(entries, 'freshness')),
    steps: itemsOf(valueOf(entries, 'steps')).flatMap((step) => readStep(entriesOf(step)) ?? []),
  };
}

export function readStep(entries: Entry[]): BatchStep | undefined {
  const [kind, ...others] = entries.map(({ key }) => key.text).filter(isStepCommand);
  if (kind === undefined || others.length > 0) return undefined;
  const flag = (name: string): boolean | undefined => readValue(STEP_KEYS.full, valueOf(entries, name));
  const text = (name: string): string | undefined => readValue(STEP_KEYS.where, valueOf(entries, name));
  const selectors = scalarsOf(valueOf(entries, kind)).map((node) => node.text);
  const [subject = ''] = selectors;
  const step = { continueOnError: flag('continueOnError') ?? false, label: `${kind} ${selectors.join(' ')}`.trim() };
  const parameters = readParameters(entries);
  const confirming = { yes: flag('yes'), dryRun: flag('dryRun') };
  switch (kind) {
    case 'extract':
      return { ...step, kind, request: { sources: selectors, ...withoutUnset({ check: flag('check') }) } };
    case 'load': {
      const options = { group: text('loadGroup'), full: flag('full'), allowDeletes: flag('allowDeletes'), parameters };
      const jobs = readValue(STEP_KEYS.jobs, valueOf(entries, 'jobs'));
      return {
        ...step,
        kind,
        request: {
          selectors,
          ...withoutUnset({
            ...options,
            jobs,
            from: text('from'),
            to: text('to'),
            ...confirming,
            purgeDisabled: flag('purgeDisabled'),
          }),
        },
      };
    }
    case 'verify':
      return { ...step, kind, request: { selectors, ...withoutUnset({ parameters, settled: flag('settled') }) } };
    case 'merge':
      return { ...step, kind, request: { selectors, ...withoutUnset(confirming) } };
    case 'populate': {
      const options = { ...readOverrides(entries), ...confirming, structureOnly: flag('structureOnly') };
      return { ...step, kind, request: { workspace: subject, ...withoutUnset(options) } };
    }
    case 'publish': {
      const options = { where: text('where'), raw: flag('raw'), parameters };
      return { ...step, kind, request: { object: subject, to: text('to') ?? '', ...withoutUnset(options) } };
    }
    case 'sql':
    case 'sqlFile': {
      const script = kind === 'sql' ? { text: subject } : { file: subject };
      const label = `sql ${kind === 'sql' ? openingWords(subject) : subject}`.trim();
      return {
        ...step,
        label,
        kind: 'sql',
        request: { ...script, ...withoutUnset({ connection: text('connection'), parameters }) },
      };
    }
    case 'run': {
      const env = readNested(STEP_KEYS.env, valueOf(entries, 'env'));
      return { ...step, label: `run ${subject}`, kind, request: { command: selectors, ...withoutUnset({ env }) } };
    }
  }
}

/** A step's label goes into notifications and Temporal's history, so it ends before any value. */
function openingWords(sql: string): string {
  return (
    /^\s*((?:[\p{L}_][\p{L}\d_.]*(?:\s+|;|$)){0,4})/u
      .exec(sql)?.[1]
      ?.replace(/[\s;]+/g, ' ')
      .trim() ?? ''
  );
}

/** The failure says what is wrong with them. */
export function additionalParametersOf(node: TreeNode | undefined): PopulationOverrides | UsageFailure {
  if (node === undefined || node.kind === 'null') return {};
  try {
    return node.kind === 'scalar' ? parseAdditionalParameters(node.text) : readAdditionalParameters(nestedValue(node));
  } catch (error) {
    if (error instanceof UsageFailure) return error;
    throw error;
  }
}

function readOverrides(entries: Entry[]): PopulationOverrides {
  const read = additionalParametersOf(valueOf(entries, 'additionalParameters'));
  const additional = read instanceof UsageFailure ? {} : read;
  const { globalFilter, tableFilters } = readSettings(entries);
  const own = readParameters(entries);
  const parameters = own ? { ...additional.parameters, ...own } : additional.parameters;
  return { ...additional, globalFilter, tableFilters, parameters };
}
