/** The JSON forms in which one run overrides a workspace's settings. */
import * as z from 'zod';
import { UsageFailure } from '../../protocol/failure';
import type { PopulationOverrides } from '../../protocol/workspaces';
import { didYouMean, ticked } from '../diagnostics/wording';
import { choosesRows, type TableFilter } from '../model/workspace';
import { key } from './schema-keys';
import * as value from './values';
import { tableFilter, TEMPLATE_KEYS } from './workspace-schema';

const parameterKey = value.fromText(
  "a parameter's name, with or without `$`",
  (written) => value.parameterName.safeParse(written.replace(/^\$|\$$/g, '')).data,
);

const dynamicParameter = z.strictObject({
  key: key(parameterKey, "The parameter's name, with or without `$`."),
  value: key(value.textOrList, 'Its value, or a list of values.'),
});

export const additionalParameters = z
  .strictObject({
    fetch_size: TEMPLATE_KEYS.fetchSize,
    batch_commit_size: TEMPLATE_KEYS.batchCommitSize,
    rejection_threshold: TEMPLATE_KEYS.rejectionThreshold,
    write_mode: TEMPLATE_KEYS.writeMode,
    dynamic_parameters: key(z.array(dynamicParameter), 'Values for `$name` in filters.'),
  })
  .partial();

const tableFilters = z.array(
  tableFilter.required({ tables: true }).refine(choosesRows, { path: ['filter'], error: 'given' }),
);

const KNOWN_KEYS = [additionalParameters, dynamicParameter, tableFilter].flatMap(({ shape }) => Object.keys(shape));

const ADDITIONAL = { subject: 'additional parameters', example: '{"write_mode":"APPEND"}' };
const FILTERS = { subject: 'table filters', example: '[{"filter":"id = $ID","tables":["orders"]}]' };

type Form = typeof ADDITIONAL;

export function parseAdditionalParameters(json: string): PopulationOverrides {
  return readAdditionalParameters(parseJson(json, ADDITIONAL));
}

/** `given` has text for every scalar. The result has only the keys that are set, so it can be spread over others. */
export function readAdditionalParameters(given: unknown): PopulationOverrides {
  const read = validate(additionalParameters, given, ADDITIONAL);
  return withoutUnset({
    fetchSize: read.fetch_size,
    batchCommitSize: read.batch_commit_size,
    rejectionThreshold: read.rejection_threshold === Infinity ? 'unlimited' : read.rejection_threshold,
    writeMode: read.write_mode,
    parameters: read.dynamic_parameters && Object.fromEntries(read.dynamic_parameters.map((it) => [it.key, it.value])),
  });
}

export function parseTableFilters(json: string): TableFilter[] {
  const given = [parseJson(json, FILTERS)].flat();
  return validate(tableFilters, given, FILTERS).map(({ filter, tables, percent, limit }) => ({
    ...withoutUnset({ filter, percent, limit }),
    tables,
  }));
}

export function withoutUnset<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, each]) => each !== undefined)) as Partial<T>;
}

/** Numbers and booleans become the text that they are written as, so that a long number keeps its digits. */
function parseJson(json: string, { subject, example }: Form): unknown {
  try {
    JSON.parse(json);
  } catch {
    throw new UsageFailure(`The ${subject} are not valid JSON. Write them as in '${example}'.`);
  }
  const quoted = json.replace(/"(?:[^"\\]|\\.)*"|[-\d][\d.eE+-]*|true|false/g, (token) =>
    token.startsWith('"') ? token : `"${token}"`,
  );
  return JSON.parse(quoted);
}

function validate<T>(schema: z.ZodType<T>, given: unknown, { subject, example }: Form): T {
  const result = schema.safeParse(given, {
    error: (issue) => (issue.input === undefined ? 'given' : `as in '${example}'`),
  });
  if (result.success) return result.data;
  const causes = result.error.issues.map((issue) => {
    if (issue.code === 'unrecognized_keys') {
      const [name = ''] = issue.keys;
      return `There is no key ${ticked(name)}. ${didYouMean(name, KNOWN_KEYS, 'Take it out.')}`;
    }
    const name = issue.path.findLast((part) => typeof part === 'string');
    return `${name === undefined ? 'They' : ticked(name)} must be ${issue.message}.`;
  });
  throw new UsageFailure(`The ${subject} are not valid. ${[...new Set(causes)].join(' ')}`);
}
