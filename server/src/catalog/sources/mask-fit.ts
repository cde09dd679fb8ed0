/** Whether a mask's values fit the field that it is put on. */
import { fieldsIn, findField } from '../../sql/find-field';
import { ticked } from '../diagnostics/wording';
import { hides, LONGEST, type Mask, type WrittenMask } from '../model/masks';
import type { CatalogField, CatalogObject } from '../model/model';

type Typed = Pick<CatalogField, 'metadata' | 'type'>;

const TEXT = /^(?:text|name|bpchar|varchar|char(?:acter)?(?: varying)?)\s*(?:\(\s*(\d+)\s*\))?$/i;
const INTEGER = /^(?:smallint|integer|bigint|numeric|numeric\((?:[2-9]\d|\d{3,}),0\))$/;
const DATE = /^(?:date|timestamp.*zone)$/;
const HASH_CHARACTERS = 64;
/** A shorter hash would soon repeat. */
const DISTINCT_HASH = 16;

const CONSTANTS: [type: RegExp, value: RegExp][] = [
  [/^smallint$/, /^-?([0-2]?\d{1,4}|3[01]\d{3})$/],
  [/^integer$/, /^-?1?\d{1,9}$/],
  [/^bigint$/, /^-?\d{1,18}$/],
  [/^(numeric[^[]*|real|double precision)$/, /^-?\d+(\.\d+)?$/],
  [/^boolean$/, /^(true|false)$/i],
  [/^uuid$/, /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i],
  [DATE, /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])\b/],
];

export function maskFor(field: Typed, written: WrittenMask, origin: Mask['origin']): Mask {
  if (typeof written === 'object') return { kind: 'value', value: written.value, origin };
  const length = written === 'hash' ? textLength(field) : undefined;
  return { kind: written, origin, ...(length !== undefined && length < HASH_CHARACTERS && { length }) };
}

/** A field that the catalog makes text is masked as text, whatever it is in the source. */
export function isMadeText({ metadata, type }: Typed): boolean {
  return type !== undefined && TEXT.test(type) && !TEXT.test(metadata.targetType);
}

/** `Infinity` for text of any length, and nothing for what is no text. */
function textLength({ metadata, type }: Typed): number | undefined {
  const texts = [metadata.targetType, type].flatMap((it) => (it === undefined ? [] : [TEXT.exec(it)]));
  return texts.some(Boolean) ? Math.min(...texts.map((it) => Number(it?.[1] ?? Infinity))) : undefined;
}

/** Why the field can't have its mask: a clause, and a sentence on the remedy. */
export function whyUnfit(object: CatalogObject, field: CatalogField): string | undefined {
  const { mask, metadata, enabled } = field;
  if (!enabled || !hides(mask)) return undefined;
  if (object.watermark?.field === metadata.name)
    return 'it is the watermark. Take the mask off, or choose another watermark.';
  const filtered = object.metadata.kind === 'file' && object.where ? fieldsIn(object.where, [metadata.name]) : [];
  if (filtered.some((reference) => findField(reference, [metadata.name]) !== undefined)) return FILTERED_FILE;
  return whyNotOfType(field, mask) ?? whyNotInKey(object, field, mask);
}

const FILTERED_FILE =
  "a filter uses it, and a file's filter is applied in the target, where no real value may go. Filter by another field.";

function whyNotOfType(field: CatalogField, mask: Mask): string | undefined {
  const { targetType, nullable } = field.metadata;
  const length = textLength(field);
  const needs = (what: string, remedy = 'Choose another mask.'): string =>
    `it is read as ${ticked(targetType)}, and the mask is for ${what}. ${remedy}`;
  const holds = (characters: number): string | undefined => {
    if (length === undefined) return needs('text', 'Choose another mask, or give the field `type: text`.');
    return characters > length
      ? `it holds ${length} characters, and the mask needs ${characters}. Choose another mask.`
      : undefined;
  };
  switch (mask.kind) {
    case 'blank':
      return nullable ? undefined : "it can't be NULL. Use a constant, as in `{ value: x }`.";
    case 'value': {
      const value = mask.value ?? '';
      if (length !== undefined) return holds([...value].length);
      const fits = CONSTANTS.every(([type, pattern]) => !type.test(targetType) || pattern.test(value));
      return fits ? undefined : `${ticked(value)} is no ${ticked(targetType)}. Give another value.`;
    }
    case 'hash':
      return holds(mask.length ?? HASH_CHARACTERS);
    case 'scramble':
      return holds(0);
    case 'permute':
      return INTEGER.test(targetType) || targetType === 'uuid' ? undefined : needs('integers and UUIDs');
    case 'shiftDate':
      return DATE.test(targetType) ? undefined : needs('dates and timestamps');
    case 'none':
      return undefined;
    default:
      return holds(LONGEST[mask.kind]);
  }
}

function whyNotInKey({ key, metadata }: CatalogObject, field: CatalogField, mask: Mask): string | undefined {
  const { kind, length = HASH_CHARACTERS } = mask;
  if (kind === 'permute' || kind === 'email' || kind === 'shiftDate') return undefined;
  if (kind === 'hash' && length >= DISTINCT_HASH) return undefined;
  // Any number of rows may have a NULL in a unique index.
  const keys = [key, metadata.primaryKey ?? [], ...(kind === 'blank' ? [] : (metadata.uniqueKeys ?? []))];
  if (!keys.some((fields) => fields.includes(field.metadata.name))) return undefined;
  return `it is in a unique key, and the mask repeats values. Use \`permute\`, \`email\`, or \`hash\` on ${DISTINCT_HASH} characters or more.`;
}
