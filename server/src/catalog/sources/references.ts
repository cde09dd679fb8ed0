/** Lays a source's `references` over the foreign keys that its database declares. */
import { parseName } from '../../common/name-pattern';
import type { KeyReference, ObjectMetadata } from '../../db/common/metadata';
import { findField } from '../../sql/find-field';
import type { Code } from '../diagnostics/codes';
import type { Facts, Place } from '../diagnostics/diagnostic';
import { didYouMean, listed, ticked } from '../diagnostics/wording';
import { nameKey } from '../metadata/drift';
import type { SourceMetadata } from '../metadata/metadata';
import { entryName } from '../metadata/names';
import { indexOf } from '../metadata/object-index';
import type { Reference } from '../model/model';
import { defaultKey } from '../model/strategies';
import { REFERENCE_KEYS } from '../schema/schema';
import { readValue } from '../schema/values';
import { entriesOf, entryOf, scalarsOf, type TreeNode } from '../yaml/tree';
import { cachedFilter } from './filter-cache';
import { fieldsNamed } from './resolve-fields';

export interface ReferenceProblem {
  code: Code;
  place: Place;
  message: string;
  facts?: Facts;
}

export interface ResolvedReferences {
  /** All those of each object that an item is about. */
  byObject: Map<ObjectMetadata, Reference[]>;
  problems: ReferenceProblem[];
}

export function resolveReferences(items: TreeNode[], metadata: SourceMetadata): ResolvedReferences {
  const resolved: ResolvedReferences = { byObject: new Map(), problems: [] };
  for (const item of items.filter(({ kind }) => kind === 'map')) resolveItem(item, metadata, resolved);
  return resolved;
}

function resolveItem(item: TreeNode, metadata: SourceMetadata, { byObject, problems }: ResolvedReferences): void {
  const before = problems.length;
  const written = (key: keyof typeof REFERENCE_KEYS): TreeNode | undefined => entryOf(item, key)?.value;
  const refuse = (code: Code, message: string): void =>
    void problems.push({ code, place: entriesOf(item)[0]?.key ?? item, message });
  const [from, to] = [written('from'), written('to')].map((node) => objectAt(node, metadata, problems));
  const fields = from && fieldsAt(written('fields'), from, problems);
  const toFields = to && fieldsAt(written('toFields'), to, problems);
  if (problems.length > before) return;
  if (!from || (!fields && !to)) return refuse('missing-setting', NEEDED);

  const text = readValue(REFERENCE_KEYS.where, written('where'));
  const where = text === undefined ? undefined : cachedFilter(text, metadata.kind);
  const upOnly = readValue(REFERENCE_KEYS.follow, written('follow')) === 'up';
  const names = from.fields.map(({ name }) => name);
  const unknown = where?.fields.find((reference) => findField(reference, names) === undefined);
  if (unknown) problems.push(unknownField(unknown.name, from, written('where') ?? item));
  if (where?.parameters[0]) refuse('invalid-value', "A reference's `where` takes no parameter. Write the value.");

  const known: Reference[] = byObject.get(from) ?? from.foreignKeys ?? [];
  const isMeant = (key: KeyReference): boolean =>
    where === undefined &&
    from.foreignKeys?.includes(key) === true &&
    (!fields || sameNames(fields, key.fields)) &&
    (!to || nameKey(to) === nameKey(key.parent)) &&
    (!toFields || sameNames(toFields, key.parentFields));
  if (known.some(isMeant))
    return void byObject.set(
      from,
      known.map((key) => (isMeant(key) ? { ...key, upOnly } : key)),
    );

  if (!fields || !to) return refuse('missing-setting', NEEDED);
  const parentFields = toFields ?? defaultKey(to);
  if (parentFields.length !== fields.length) {
    const key =
      parentFields.length > 0 ? `The key of ${to.name} is (${parentFields.join(', ')})` : `${to.name} has no key`;
    return refuse(
      'invalid-value',
      `${key}, and so does not match (${fields.join(', ')}). Give \`toFields\` a field for each of \`fields\`.`,
    );
  }
  const parent = { schema: to.schema, name: to.name };
  byObject.set(from, [...known, { fields, parent, parentFields, where, upOnly, undeclared: true }]);
}

const NEEDED =
  'A reference needs `from`, `fields` and `to`. For a foreign key of the database, `from` and one of the others will do.';

function sameNames(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((name) => b.includes(name));
}

function objectAt(
  node: TreeNode | undefined,
  metadata: SourceMetadata,
  problems: ReferenceProblem[],
): ObjectMetadata | undefined {
  if (node?.kind !== 'scalar') return undefined;
  const found = indexOf(metadata).find(parseName(node.text) ?? []);
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    const choices = found.map(entryName);
    const message = `${ticked(node.text)} fits ${listed(choices)}. Write the full name of one.`;
    problems.push({ code: 'ambiguous-name', place: node, message, facts: { choices } });
  } else {
    const choices = metadata.objects.map(({ name }) => entryName({ name }));
    const message = `The source has no object ${ticked(node.text)}. ${didYouMean(node.text, choices, 'If it is new, run `tidemark extract`.')}`;
    problems.push({ code: 'unknown-object', place: node, message, facts: { name: node.text, choices } });
  }
  return undefined;
}

function fieldsAt(
  node: TreeNode | undefined,
  object: ObjectMetadata,
  problems: ReferenceProblem[],
): string[] | undefined {
  const names = scalarsOf(node).flatMap((scalar) => {
    const [field, ...others] = fieldsNamed(scalar.text, object.fields);
    if (!field || others.length > 0) problems.push(unknownField(scalar.text, object, scalar));
    return field?.name ?? [];
  });
  return names.length > 0 ? names : undefined;
}

function unknownField(name: string, object: ObjectMetadata, place: Place): ReferenceProblem {
  const choices = object.fields.map((field) => field.name);
  const message = `There is no field ${ticked(name)} in ${object.name}. ${didYouMean(name, choices, 'Fix the name.')}`;
  return { code: 'unknown-field', place, message, facts: { name, choices } };
}
