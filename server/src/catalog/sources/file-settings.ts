/** What the catalog says about files before they have been read, which is what decides how they are read. */
import { globMatches, partText, type NamePart } from '../../common/name-pattern';
import type { FieldMetadata, ObjectMetadata, ObjectName } from '../../db/common/metadata';
import { hides } from '../model/masks';
import type { Catalog, CatalogField, CatalogObject, CatalogSource } from '../model/model';
import type { Origin } from '../model/origins';
import { isFileSet } from '../model/strategies';
import { fieldsMatching, isFieldGlob, resolveFields } from './resolve-fields';
import { resolveSource } from './resolve-source';

/** The settings that objects of these names would get. */
export function resolveFileObjects(catalog: Catalog, source: CatalogSource, names: ObjectName[]): CatalogObject[] {
  const origins = catalog.origins.sources.get(source.name);
  const objects = names.map((name): ObjectMetadata => ({ ...name, kind: 'file', fields: [] }));
  return origins ? resolveSource(catalog, source, origins, { kind: 'files', objects }).objects : [];
}

/** By name, the patterns of the exact entries that have the option `files`. */
export function declaredFileSets(catalog: Catalog, source: CatalogSource): Map<string, string[]> {
  const layers = catalog.origins.sources.get(source.name)?.layers ?? [];
  const names = layers.flatMap(({ kind, parts }) =>
    kind === 'exact' && parts.length === 1 ? parts.map(partText) : [],
  );
  const sets = resolveFileObjects(
    catalog,
    source,
    [...new Set(names)].map((name) => ({ name })),
  ).filter(isFileSet);
  return new Map(sets.map(({ metadata, options }) => [metadata.name, [options.files ?? []].flat()]));
}

/** The objects that exact entries name in this schema, which is a workbook. */
export function declaredParts(catalog: Catalog, source: CatalogSource, schema: string): string[] {
  return (catalog.origins.sources.get(source.name)?.layers ?? []).flatMap(({ kind, parts: [first, second] }) =>
    kind === 'exact' && first && second && globMatches(first, schema) ? partText(second) : [],
  );
}

/** Differs when these entries under `fields`, or the `masked` names, would type or withhold other headings. */
export function fieldsSignature(entries: Origin[], masked: NamePart[]): string {
  const effects = entries.map((entry) => [
    entry.key.text,
    resolveFields(untypedFields([entry.key.text]), [entry]).map((field) => [field.type, isWithheld(field)]),
  ]);
  return JSON.stringify([effects, masked]);
}

/**
 * Picks the headings whose values may not be shown; undefined where these entries under `fields` disable and mask nothing,
 * and no workspace has `masked` names. Where
 * an entry that disables matches no heading, its field may have any of them now.
 */
export function withheldFields(
  entries: Origin[],
  masked: NamePart[] = [],
): ((names: string[]) => string[]) | undefined {
  const disabling = entries.filter((entry) => resolveFields(untypedFields([entry.key.text]), [entry]).some(isWithheld));
  if (disabling.length + masked.length === 0) return undefined;
  return (names) => {
    const fields = untypedFields(names);
    if (disabling.some(({ key }) => fieldsMatching(key.text, fields).length === 0)) return names;
    return resolveFields(fields, entries)
      .filter((field) => isWithheld(field) || masked.some((part) => globMatches(part, field.metadata.name)))
      .map(({ metadata }) => metadata.name);
  };
}

/** Stand-ins for columns of which only the headings are known. */
export function untypedFields(names: string[]): FieldMetadata[] {
  return names.map((name) => ({ name, type: 'text', targetType: 'text', nullable: true }));
}

export function exposureOf(entries: Origin[], names: string[]): { hidden: string[]; undecided: string[] } {
  const fields = untypedFields(names);
  const named = entries
    .filter(({ key }) => !isFieldGlob(key.text, fields))
    .flatMap(({ key }) => fieldsMatching(key.text, fields));
  const hidden = resolveFields(fields, entries)
    .filter(isWithheld)
    .map(({ metadata }) => metadata.name);
  return {
    hidden,
    undecided: fields.filter((it) => !named.includes(it) && !hidden.includes(it.name)).map(({ name }) => name),
  };
}

function isWithheld({ enabled, mask }: CatalogField): boolean {
  return !enabled || hides(mask);
}
