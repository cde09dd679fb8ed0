import { ticked } from '../../../catalog/diagnostics/wording';
import { hides } from '../../../catalog/model/masks';
import type { CatalogObject } from '../../../catalog/model/model';
import { isFileSet, needsWatermark, usesSetting } from '../../../catalog/model/strategies';
import { plausibleKeys } from '../../../language/fixes/likely-fields';
import { measuredText, rowsText, type Evidence } from './evidence';

const MOST_KEYS = 3;

export interface KeyAdvice {
  /** Empty where there is none to rely on. */
  key: string[];
  /** The source keeps it from repeating. */
  enforced: boolean;
  /** It is the catalog's, and was seen to repeat. */
  repeats?: boolean;
  reasons: string[];
  warnings: string[];
}

/** The keys that only the rows can vouch for. A mask or a `type` can make two values one, so such fields are left out. */
export function keysToMeasure(evidence: Evidence): string[][] {
  const { object } = evidence;
  if (!usesSetting(object, 'candidateKey') || isEnforced(evidence, object.key)) return [];
  if (object.key.length > 0) return [object.key];
  const altered = object.fields.filter(({ mask, type }) => hides(mask) || type !== undefined);
  return plausibleKeys(object)
    .filter((key) => !altered.some(({ metadata }) => key.includes(metadata.name)))
    .slice(0, MOST_KEYS);
}

export function adviseKey(evidence: Evidence, candidates: string[][]): KeyAdvice {
  const { object, measures } = evidence;
  if (object.key.length > 0) return presentKey(evidence);
  const none = { key: [], enforced: false, warnings: [] };
  if (!usesSetting(object, 'candidateKey')) return { ...none, reasons: ['`append` needs no key.'] };
  if (candidates.length === 0) {
    return { ...none, reasons: ['No key: the source declares none that can be used, and no field looks like one.'] };
  }
  const reasons: string[] = [];
  for (const key of candidates) {
    const objection = objectionTo(evidence, key);
    if (objection !== undefined) {
      reasons.push(`${keyText(key)} is not proposed as the key: ${objection}.`);
    } else if (measures) {
      const reason = `Key ${keyText(key)}: unique and without NULLs in ${measuredText(measures)}.`;
      const caveat = isDeclared(object, key) ? '' : ' The source does not enforce that.';
      return { key, enforced: false, reasons: [...reasons, reason + caveat], warnings: [] };
    }
  }
  return { ...none, reasons };
}

function objectionTo({ object, measures }: Evidence, key: string[]): string | undefined {
  if (!measures) return 'its rows were not read';
  if (measures.repeated.has(key)) return 'its values repeat';
  const nulls = Math.max(...key.map((name) => measures.nulls.get(name) ?? 0));
  if (nulls > 0) return `it is NULL in ${rowsText(nulls)}`;
  if (!measures.complete) return `it is unique in ${measuredText(measures)}, but the others were not read`;
  if (measures.rows < 2 && !isDeclared(object, key)) return 'there are too few rows to tell';
  return isFileSet(object)
    ? "it is unique so far, but with a key a later file's row would replace an earlier one"
    : undefined;
}

function presentKey(evidence: Evidence): KeyAdvice {
  const { object, measures } = evidence;
  const { key, origins, metadata } = object;
  const declared = metadata.primaryKey?.length ? 'the primary key' : 'a unique index on fields that are NOT NULL';
  const reasons = [`Key ${keyText(key)}: ${origins.settings.has('candidateKey') ? 'set in the catalog' : declared}.`];
  const advice = { key, enforced: isEnforced(evidence, key), reasons, warnings: [] };
  if (advice.enforced || !measures || !usesSetting(object, 'candidateKey')) return advice;
  if (!measures.repeated.has(key))
    return { ...advice, reasons: [...reasons, `It is unique in ${measuredText(measures)}.`] };
  if (needsWatermark(object.mergeStrategy) || isFileSet(object)) {
    return { ...advice, repeats: true, reasons: [...reasons, "It repeats, and each key's latest row is kept."] };
  }
  const unless = object.where ? ', unless `where` leaves one row of each' : '';
  const warning = `${keyText(key)} repeats, which fails a load${unless}. Choose another \`candidateKey\`, or \`mergeStrategy: fullDedupe\`.`;
  return { ...advice, repeats: true, warnings: [warning] };
}

function declaredWithin({ metadata }: CatalogObject, key: string[]): string[][] {
  return [metadata.primaryKey ?? [], ...(metadata.uniqueKeys ?? [])].filter(
    (fields) => fields.length > 0 && fields.every((name) => key.includes(name)),
  );
}

function isDeclared(object: CatalogObject, key: string[]): boolean {
  return declaredWithin(object, key).length > 0;
}

function isEnforced({ object, hasHeirs }: Evidence, key: string[]): boolean {
  const { primaryKey, fields } = object.metadata;
  const neverNull = (name: string): boolean => fields.some((field) => field.name === name && !field.nullable);
  return !hasHeirs && declaredWithin(object, key).some((it) => it === primaryKey || it.every(neverNull));
}

function keyText(key: string[]): string {
  return key.map(ticked).join(' + ');
}
