/** The kinds of value that keys take. Each is read from a scalar's text; its error completes "`key` must be ...". */
import * as z from 'zod';
import { secondsOf } from '../../common/durations';
import { bytesOf } from '../../common/sizes';
import { remembered } from '../../common/remembered';
import { isDatabaseZone } from '../../common/time-zones';
import { ticked } from '../diagnostics/wording';
import type { Lookback } from '../model/model';
import type { TreeNode } from '../yaml/tree';
import { isTargetType } from './target-type';

/** What a value, an item of a list or the key of a record names, so that it can be completed and looked up. */
export type Named =
  | 'connection'
  | 'source'
  | 'parameter'
  | 'warehouse'
  | 'replication'
  | 'stagingTable'
  | 'stagingField'
  | 'object'
  | 'field'
  | 'watermarkField'
  | 'option'
  | 'filter'
  | 'condition'
  | 'script'
  | 'query'
  | 'checkField'
  | 'notification'
  | 'timezone'
  | 'type'
  | 'template'
  | 'workspace'
  | 'batch'
  | 'workspaceObject'
  | 'workspaceTable'
  | 'workspaceFilter'
  | 'workspaceField'
  | 'referenceObject'
  | 'referenceField'
  | 'selector'
  | 'replicationSelector'
  | 'schedule';

declare module 'zod' {
  interface GlobalMeta {
    names?: Named;
    /** On the key of a record whose entries define such names. */
    declares?:
      | 'connection'
      | 'source'
      | 'parameter'
      | 'warehouse'
      | 'replication'
      | 'template'
      | 'workspace'
      | 'batch'
      | 'notification';
    choices?: readonly string[];
    /** The `choices` are only the usual values. */
    takesOthers?: boolean;
    choiceDescriptions?: Readonly<Record<string, string>>;
    default?: unknown;
  }
}

export const BOOLEANS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
};

/** Undefined where the node is absent, null or not valid; the checks report the last. */
export function readValue<T>(schema: z.ZodType<T>, node: TreeNode | undefined): T | undefined {
  return node === undefined || node.kind === 'null' ? undefined : parseNode(schema, node).data;
}

const MOST_REMEMBERED = 1000;
const resultsOf = remembered((_schema: z.core.$ZodType) => new Map<string, z.ZodSafeParseResult<unknown>>());

/** A large catalog has the same few words thousands of times. Callers share a result, and must not change it. */
export function parseNode<T>(schema: z.core.$ZodType<T>, node: TreeNode): z.ZodSafeParseResult<T> {
  const value = plainValue(node);
  const results = resultsOf(schema);
  const key = node.kind === 'scalar' ? `:${node.text}` : JSON.stringify(value);
  const result = results.get(key) ?? z.safeParse(schema, value);
  if (results.size < MOST_REMEMBERED) results.set(key, result);
  return result as z.ZodSafeParseResult<T>;
}

/** What a value's schema is given. No value is a map or a nested list, so those need no contents to be refused. */
function plainValue(node: TreeNode): unknown {
  if (node.kind === 'list') return node.items.map((item) => (item.kind === 'scalar' ? item.text : {}));
  return node.kind === 'scalar' ? node.text : {};
}

/** As `readValue`, for a value that holds maps. */
export function readNested<T>(schema: z.ZodType<T>, node: TreeNode | undefined): T | undefined {
  return node === undefined || node.kind === 'null' ? undefined : schema.safeParse(nestedValue(node)).data;
}

/** A key that is null counts as not set. */
export function nestedValue(node: TreeNode): unknown {
  if (node.kind === 'list') return node.items.map(nestedValue);
  if (node.kind !== 'map') return node.kind === 'scalar' ? node.text : null;
  const set = node.entries.filter(({ value }) => value.kind !== 'null');
  return Object.fromEntries(set.map(({ key, value }) => [key.text, nestedValue(value)]));
}

export function fromText<T>(expected: string, read: (text: string) => T | undefined): z.ZodType<T> {
  return z.string({ error: expected }).transform((text, context) => {
    const value = read(text);
    if (value !== undefined) return value;
    context.addIssue({ code: 'custom', message: expected });
    return z.NEVER;
  });
}

export function textThat(expected: string, accepts: (text: string) => boolean): z.ZodType<string> {
  return z.string({ error: expected }).refine(accepts, { error: expected });
}

/** Letter case, `_`, `-` and spaces make no difference. */
export function choice<const T extends string>(...choices: T[]): z.ZodType<T> {
  const bare = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');
  const bySpelling = new Map(choices.map((word) => [bare(word), word]));
  const expected = `one of ${choices.map(ticked).join(', ')}`;
  return fromText(expected, (word) => bySpelling.get(bare(word))).meta({ choices });
}

/** A choice with a description of each value. */
export function describedChoice<const T extends string>(choiceDescriptions: Record<T, string>): z.ZodType<T> {
  return annotated(choice(...(Object.keys(choiceDescriptions) as T[])), { choiceDescriptions });
}

/** Adds to the metadata, which a bare `meta` would replace. */
export function annotated<T extends z.ZodType>(schema: T, meta: z.GlobalMeta): T {
  return schema.meta({ ...schema.meta(), ...meta });
}

export const text = textThat('text', (value) => !value.includes('\0'));

export const name = textThat('a name', (value) => value.trim() !== '' && !value.includes('\0'));

export function oneOrMore<T>(choice: z.ZodType<T>): z.ZodType<T[]> {
  const list = z.preprocess(
    (value) => (Array.isArray(value) ? (value as unknown[]) : [value]),
    z.array(choice).min(1, { error: 'one or more values' }),
  );
  return annotated(list, { choices: choice.meta()?.choices, choiceDescriptions: choice.meta()?.choiceDescriptions });
}

export const names = z.preprocess(
  (value) => (Array.isArray(value) ? (value as unknown[]) : [value]),
  z.array(name).min(1, { error: 'one or more names' }),
);

export const textOrList = z.union([text, z.array(text)], { error: 'a value or a list of values' });

export const boolean = fromText('`true` or `false`', (word) =>
  Object.hasOwn(BOOLEANS, word.toLowerCase()) ? BOOLEANS[word.toLowerCase()] : undefined,
).meta({ choices: ['true', 'false'] });

export const version = fromText('a whole number from 1', (digits) =>
  /^0*[1-9]\d*$/.test(digits) ? Number(digits) : undefined,
);

export const count = fromText('a whole number from 1', (digits) =>
  /^0*[1-9]\d{0,14}$/.test(digits) ? Number(digits) : undefined,
);

export const BUILT_IN_PARAMETERS: readonly string[] = ['run_date', 'run_time'];

export const parameterName = textThat(
  `letters, digits and \`_\`, with no digit first, and not the built-in ${BUILT_IN_PARAMETERS.join(' or ')}`,
  (word) => /^[\p{L}_][\p{L}\p{N}_]*$/u.test(word) && !BUILT_IN_PARAMETERS.includes(word.toLowerCase()),
);

export const percent = fromText('a number from 0 to 100', (digits) =>
  /^\d+(?:\.\d+)?$/.test(digits) && Number(digits) <= 100 ? Number(digits) : undefined,
);

export const probability = fromText('a number from 0 to 1', (digits) =>
  /^(?:\d+(?:\.\d+)?|\.\d+)(?:e-\d+)?$/i.test(digits) && Number(digits) <= 1 ? Number(digits) : undefined,
);

export const countOrUnlimited = fromText('a whole number or `unlimited`', (word) => {
  if (word.toLowerCase() === 'unlimited') return Infinity;
  return /^\d{1,15}$/.test(word) ? Number(word) : undefined;
});

export const lookback = fromText<Lookback>('a duration such as `90s`, `5m`, `12h` or `30d`, or a count', (amount) => {
  if (/^\d{1,18}$/.test(amount)) return { count: BigInt(amount).toString() };
  const seconds = secondsOf(amount);
  return seconds === undefined ? undefined : { seconds };
});

export const targetType = textThat('a PostgreSQL type such as `text` or `numeric(12,2)`', isTargetType).meta({
  names: 'type',
});

let listedZones: Set<string> | undefined;

export const timezone = textThat('a time zone such as `Europe/Berlin` or `UTC`', (zone) => {
  // PostgreSQL reads the sign of a bare offset the other way round.
  if (!/^[a-z]/i.test(zone)) return false;
  // The list lacks aliases, but is far quicker to get than a process's first format.
  if ((listedZones ??= new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])).has(zone)) return true;
  try {
    new Intl.DateTimeFormat('en', { timeZone: zone });
    return true;
  } catch {
    return false;
  }
}).meta({ names: 'timezone' });

export const sourceTimezone = timezone
  .refine(isDatabaseZone, { error: 'a time zone that databases know, such as `America/Los_Angeles` or `Asia/Kolkata`' })
  .meta({ names: 'timezone' });

export const period = fromText('a duration above zero, such as `90s`, `5m`, `12h` or `30d`', (text) => {
  const seconds = secondsOf(text);
  return seconds === 0 ? undefined : seconds;
});

export const retention = fromText(
  'a number of days, or a duration such as `12h` or `30d`',
  (text) => secondsOf(text) ?? secondsOf(`${text}d`),
);

/** In bytes. */
export const size = fromText('a size such as `500MB` or `10GB`', bytesOf);
