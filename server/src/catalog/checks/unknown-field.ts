import type { FieldMetadata } from '../../db/common/metadata';
import type { FieldReference, Filter, Span } from '../../sql/filter';
import { fieldsIn, findField, foldName } from '../../sql/find-field';
import { quoteName } from '../../sql/quote';
import type { Place } from '../diagnostics/diagnostic';
import { didYouMean, listed, ticked } from '../diagnostics/wording';
import { driftOf } from '../metadata/drift';
import type { Drift, SourceMetadata } from '../metadata/metadata';
import type { CatalogObject } from '../model/model';
import { usesSetting } from '../model/strategies';
import { targetCondition } from '../sources/filter-cache';
import { unsets, whatBecameOf } from '../sources/gone-fields';
import { fieldsMatching, fieldsNamed, isFieldGlob } from '../sources/resolve-fields';
import { placeInScalar } from '../yaml/scalar-place';
import { scalarsOf, type ScalarNode } from '../yaml/tree';
import { filterCut } from './filter-cut';
import type { Findings } from './findings';

/** An object, and how it last changed. */
interface Subject {
  object: CatalogObject;
  drift: Drift[];
}

/** The names in a setting that must hold. One that is only inherited, and that the load ignores, need not. */
export function bindingNames(object: CatalogObject, key: 'candidateKey' | 'watermark'): ScalarNode[] {
  const origin = object.origins.settings.get(key);
  if (!origin || (origin.layer.kind !== 'exact' && !usesSetting(object, key))) return [];
  if (key === 'watermark' && origin.value.kind !== 'scalar') return [];
  return scalarsOf(origin.value).filter(({ text }) => text.trim() !== '');
}

export function unknownField(object: CatalogObject, findings: Findings, source: SourceMetadata | undefined): void {
  const subject = { object, drift: driftOf(source, object.metadata) };
  const { fields } = object.metadata;
  for (const node of [...bindingNames(object, 'candidateKey'), ...bindingNames(object, 'watermark')]) {
    expectOne(subject, node.text, node, fieldsNamed(node.text, fields), findings);
  }
  for (const { key, value, layer } of object.origins.fields) {
    const found = fieldsMatching(key.text, fields);
    const mayBeAbsent = layer.kind !== 'exact' || key.text === '*' || (unsets(value) && isInherited(object, key.text));
    const fine = found.length === 0 ? mayBeAbsent : isFieldGlob(key.text, fields);
    if (!fine) expectOne(subject, key.text, key, found, findings);
  }
  const where = object.origins.settings.get('where')?.value;
  if (where?.kind === 'scalar' && object.where) fieldsOfCondition(subject, where, object.where, findings);
  for (const check of object.checks) {
    if (check.kind === 'condition')
      fieldsOfCondition(subject, check.condition, targetCondition(check.condition.text), findings);
    for (const node of 'fields' in check ? check.fields : [])
      expectOne(subject, node.text, node, fieldsNamed(node.text, fields), findings);
  }
}

function fieldsOfCondition(subject: Subject, where: ScalarNode, filter: Filter, findings: Findings): void {
  if (filterCut(where)) return;
  const names = subject.object.metadata.fields.map(({ name }) => name);
  const former = subject.drift.flatMap((change) => formerName(change) ?? []);
  for (const reference of fieldsIn(filter, [...names, ...former])) {
    if (findField(reference, names) !== undefined || isWholeRow(subject, filter, reference)) continue;
    const alike = names.find((name) => name.toLowerCase() === reference.name.toLowerCase());
    const remedy = alike === undefined ? undefined : `In SQL, write it as ${quoteName(alike)}.`;
    reportUnknown(
      subject,
      reference.name,
      placeInScalar(where, reference),
      findings,
      { start: reference.start, end: reference.end },
      remedy,
    );
  }
}

/** PostgreSQL takes the table's own name for its row, as in `to_jsonb(orders)`. A field that had that name is missed. */
function isWholeRow({ object, drift }: Subject, { dialect }: Filter, { name, quoted }: FieldReference): boolean {
  if (dialect !== 'postgres' || changeOf(name, drift)) return false;
  return (quoted ? name : foldName(name)) === object.metadata.name;
}

function isInherited({ origins }: CatalogObject, name: string): boolean {
  return origins.fields.some(
    ({ key, layer }) => layer.kind !== 'exact' && key.text.toLowerCase() === name.toLowerCase(),
  );
}

function expectOne(subject: Subject, name: string, place: Place, found: FieldMetadata[], findings: Findings): void {
  if (found.length === 0) reportUnknown(subject, name, place, findings);
  if (found.length < 2) return;
  const fields = listed(found.map((field) => ticked(field.name)));
  const phrase = (objects: string): string => `${ticked(name)} fits ${fields} in ${objects}. Spell one exactly.`;
  findings.forObject(subject.object, 'ambiguous-name', place, phrase, {
    facts: { choices: found.map((field) => field.name) },
  });
}

function reportUnknown(
  subject: Subject,
  name: string,
  place: Place,
  findings: Findings,
  span?: Span,
  remedy?: string,
): void {
  const { object, drift } = subject;
  const change = changeOf(name, drift);
  if (change) {
    const renamedTo = change.kind === 'field-renamed' ? change.field : undefined;
    const fix = renamedTo === undefined ? 'Take it out, or name the field that replaced it.' : 'Use the new name.';
    const tell = (objects: string): string => `${whatBecameOf(name, renamedTo, objects)} ${fix}`;
    return findings.forObject(object, 'unknown-field', place, tell, { facts: { name, span, renamedTo } });
  }
  const names = object.metadata.fields.map((field) => field.name);
  const advice = remedy ?? didYouMean(name, names, 'Fix the name, or run `tidemark extract` if the field is new.');
  const phrase = (objects: string): string => `There is no field ${ticked(name)} in ${objects}. ${advice}`;
  findings.forObject(object, 'unknown-field', place, phrase, { facts: { name, span } });
}

function changeOf(name: string, drift: Drift[]): Drift | undefined {
  return drift.find((each) => formerName(each)?.toLowerCase() === name.toLowerCase());
}

function formerName(drift: Drift): string | undefined {
  if (drift.kind === 'field-renamed') return drift.from;
  return drift.kind === 'field-removed' ? drift.field : undefined;
}
