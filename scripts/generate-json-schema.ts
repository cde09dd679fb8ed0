/**
 * The catalog's schema for other YAML tools. zod's own converter won't do: Tidemark reads every scalar as text, while
 * those tools see numbers, booleans and nulls.
 */
import { z } from 'zod';
import { CONNECTOR_OPTIONS } from '../server/src/catalog/schema/connector-options';
import { catalogSchema } from '../server/src/catalog/schema/schema';
import { BOOLEANS } from '../server/src/catalog/schema/values';

type Json = Record<string, unknown>;

const SCALAR = ['string', 'number', 'boolean'];
/** A tool that does not apply YAML's merge key sees it as a key like any other. */
const MERGE_KEY = { '^<<$': {} };

export const OPTION_KEYS = Object.fromEntries(Object.values(CONNECTOR_OPTIONS).flatMap((keys) => Object.entries(keys)));

export function jsonSchema(): Json {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Tidemark catalog',
    ...convert(catalogSchema),
    patternProperties: { ...MERGE_KEY, '^x-': {} },
  };
}

function convert(schema: z.core.$ZodType): Json {
  if (schema instanceof z.ZodOptional) return convert(schema.unwrap());
  const meta = z.globalRegistry.get(schema) ?? {};
  const one = meta.choices ? choice(meta) : shape(schema);
  const isList = meta.choices && schema instanceof z.ZodPipe && schema.out instanceof z.ZodArray;
  return {
    description: meta.description,
    default: meta.default,
    ...(isList ? { anyOf: [one, { type: 'array', items: one }] } : one),
  };
}

function shape(schema: z.core.$ZodType): Json {
  const map = { type: ['object', 'null'], patternProperties: MERGE_KEY };
  if (schema instanceof z.ZodObject) return { ...map, properties: each(schema.shape), additionalProperties: false };
  if (schema instanceof z.ZodRecord) {
    const properties = z.globalRegistry.get(schema.keyType)?.names === 'option' ? each(OPTION_KEYS) : undefined;
    return { ...map, properties, additionalProperties: convert(schema.valueType) };
  }
  if (schema instanceof z.ZodUnion) return { anyOf: schema.options.map(convert) };
  if (schema instanceof z.ZodArray && schema.element instanceof z.ZodObject) {
    const item = shape(schema.element);
    return { ...item, type: ['array', ...map.type], items: item };
  }
  if (schema instanceof z.ZodArray) return { type: 'array', items: { type: SCALAR } };
  if (schema instanceof z.ZodPipe && schema.out instanceof z.ZodArray) {
    const minItems = schema.out.safeParse([]).success ? undefined : 1;
    return { type: [...SCALAR, 'array', 'null'], items: { type: SCALAR }, minItems };
  }
  return schema instanceof z.ZodUnknown ? {} : { type: [...SCALAR, 'null'] };
}

function each(keys: z.core.$ZodShape): Json {
  return Object.fromEntries(Object.entries(keys).map(([name, schema]) => [name, convert(schema)]));
}

/** The first form gives completion; the pattern lets the other spellings through. */
function choice({ choices = [], choiceDescriptions, takesOthers }: z.GlobalMeta): Json {
  const isBoolean = choices.every((word) => Object.hasOwn(BOOLEANS, word));
  const gap = isBoolean ? '' : '[-_ ]*';
  const anyCase = (word: string): string =>
    word.replace(/./g, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]${gap}`);
  const pattern = `^${gap}(?:${(isBoolean ? Object.keys(BOOLEANS) : choices).map(anyCase).join('|')})$`;
  const enumDescriptions = choiceDescriptions && choices.map((word) => choiceDescriptions[word]);
  const offered = isBoolean ? { type: 'boolean' } : { enum: choices, enumDescriptions };
  return { anyOf: [offered, { type: ['string', 'null'], pattern: takesOthers ? undefined : pattern }] };
}
