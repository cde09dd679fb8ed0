/** What can be named at a place, the likeliest first. */
import { entryName } from '../../catalog/metadata/names';
import { indexOf } from '../../catalog/metadata/object-index';
import type { CatalogObject } from '../../catalog/model/model';
import { BUILT_IN_PARAMETERS } from '../../catalog/schema/schema';
import type { Named } from '../../catalog/schema/values';
import { resolveObject } from '../../catalog/sources/resolve-object';
import { entriesOf, entryOf, scalarsOf } from '../../catalog/yaml/tree';
import { parseName } from '../../common/name-pattern';
import type { FieldMetadata, ObjectMetadata } from '../../db/common/metadata';
import { likelyKeys, likelyWatermarks } from '../fixes/likely-fields';
import { metadataAt, objectsAt, type Knowledge } from '../knowledge';
import { declarationsOf } from '../names/occurrences';
import { optionsAt } from '../options';
import { objectPhrase, typePhrase, valuePhrase } from '../phrases';
import { knownObjects, parametersAt, tablesAt } from '../populations';
import { isMapShape, shapeOf, type Shape } from '../shapes';
import { valueNames, type Site } from '../sites';
import { fieldsFor, replicationNamed, stagingTablesAt } from '../staging';
import type { Candidate } from './offer';
import * as population from './population-candidates';

type Finder = (knowledge: Knowledge, site: Site, typed: string) => Candidate[];

/** Under a wide glob, this many objects are enough to rank by. */
const RANKED_OBJECTS = 20;
const TYPES = 'text boolean integer bigint numeric real date timestamp timestamptz interval uuid jsonb bytea'.split(
  ' ',
);

const FINDERS: Partial<Record<Named, Finder>> = {
  object: objectCandidates,
  field: (knowledge, site) =>
    site.keyMeta.names === 'field' ? fieldCandidates(knowledge, site) : keyFields(knowledge, site),
  checkField: (knowledge, site) => fieldCandidates(knowledge, site),
  script: () => [],
  watermarkField: (knowledge, site) => commonFirst(sample(knowledge, site).map(likelyWatermarks)),
  stagingTable: stagingTableCandidates,
  stagingField: (knowledge, site) =>
    commonFirst(stagingTablesAt(knowledge, site).map((table) => fieldsFor(site.entry.key.text, table))),
  parameter: population.parameterNameCandidates,
  workspaceObject: population.chosenObjectCandidates,
  workspaceTable: population.tableCandidates,
  workspaceField: population.maskedFieldCandidates,
  referenceObject: (knowledge, site) =>
    (metadataAt(knowledge, site)?.objects ?? []).map((object) => ({
      label: entryName({ name: object.name }),
      kind: 'object',
      describe: () => ({ detail: objectPhrase(object), documentation: object.comment }),
    })),
  referenceField: referenceFields,
  selector: population.selectorCandidates,
  replicationSelector: population.replicationSelectorCandidates,
  schedule: population.scheduleCandidates,
  option: (knowledge, site) => keyCandidates(optionsAt(knowledge, site)),
  type: () => TYPES.map((label) => ({ label, kind: 'value' })),
  timezone: () =>
    [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])].map((label) => ({ label, kind: 'value' })),
};

/** A kind of name with no finder of its own is one that the catalog declares. */
export function nameCandidates(names: Named, knowledge: Knowledge, site: Site, typed: string): Candidate[] {
  const finder = FINDERS[names];
  if (finder) return finder(knowledge, site, typed);
  const declared = new Set(declarationsOf(knowledge.catalog, names).map(({ entry }) => entry.key.text));
  return [...declared].map((label) => ({ label, kind: 'name', describe: () => ({ detail: names }) }));
}

export function keyCandidates({ keys = {} }: Shape): Candidate[] {
  return Object.entries(keys).map(([label, schema]) => {
    const shape = shapeOf(schema);
    return {
      label,
      kind: 'key',
      opens: isMapShape(shape),
      describe: () => ({ documentation: shape.meta.description }),
    };
  });
}

export function choiceCandidates({ meta }: Shape): Candidate[] {
  const fallback = typeof meta.default === 'number' ? [String(meta.default)] : [];
  return (meta.choices ?? fallback).map((label) => ({
    label,
    kind: 'value',
    describe: () => ({
      detail: label === String(meta.default) ? 'default' : undefined,
      documentation: meta.choiceDescriptions?.[label],
    }),
  }));
}

export function fieldCandidates(knowledge: Knowledge, site: Site): Candidate[] {
  const objects =
    valueNames(site) === 'workspaceFilter'
      ? tablesAt(knowledge.catalog, knownObjects(knowledge), site).map(({ object }) => object.metadata)
      : objectsAt(knowledge, site);
  return commonFirst(objects.map(({ fields }) => fields));
}

export function parameterCandidates({ catalog }: Knowledge, site: Site): Candidate[] {
  const builtIn = BUILT_IN_PARAMETERS.map((name) => ({ name, value: 'built in' }));
  return [...parametersAt(catalog, site).values(), ...builtIn].map(({ name, value }) => ({
    label: `$${name}`,
    kind: 'parameter',
    describe: () => ({ detail: valuePhrase(value) }),
  }));
}

/** By the short name where that is enough, and the full one once a dot is typed. */
function objectCandidates(knowledge: Knowledge, site: Site): Candidate[] {
  const metadata = metadataAt(knowledge, site);
  if (!metadata) return [];
  const index = indexOf(metadata);
  const exact = entriesOf(site.holder.node).filter(({ key }) => !key.text.includes('*'));
  const listed = new Set(exact.flatMap(({ key }) => onlyOne(index.find(parseName(key.text) ?? []))));
  const qualified = site.entry.key.text.includes('.');
  return metadata.objects
    .filter((object) => !listed.has(object))
    .map((object) => ({
      label: entryName(qualified || index.find([[object.name]]).length > 1 ? object : { name: object.name }),
      kind: 'object',
      opens: true,
      describe: () => ({ detail: objectPhrase(object), documentation: object.comment }),
    }));
}

function referenceFields(knowledge: Knowledge, site: Site): Candidate[] {
  const metadata = metadataAt(knowledge, site);
  const [name] = scalarsOf(entryOf(site.holder.node, site.entry.key.text === 'fields' ? 'from' : 'to')?.value);
  const objects = metadata && name ? indexOf(metadata).find(parseName(name.text) ?? []) : [];
  return commonFirst(objects.map(({ fields }) => fields));
}

function stagingTableCandidates(knowledge: Knowledge, site: Site): Candidate[] {
  const replication = replicationNamed(knowledge, site.within.replication);
  const listed = new Set(replication?.tables.map(({ table }) => table.metadata));
  return (replication?.staging.tables ?? [])
    .filter((table) => !listed.has(table))
    .map((table) => ({
      label: entryName({ name: table.name }),
      kind: 'object',
      opens: true,
      describe: () => ({ detail: objectPhrase(table), documentation: table.comment }),
    }));
}

function onlyOne(objects: ObjectMetadata[]): ObjectMetadata[] {
  return objects.length === 1 ? objects : [];
}

function keyFields(knowledge: Knowledge, site: Site): Candidate[] {
  const ranked = sample(knowledge, site).map((object) => {
    const byName = new Map(object.metadata.fields.map((field) => [field.name, field]));
    const enabled = object.fields.filter((field) => field.enabled).map(({ metadata }) => metadata);
    const likely = likelyKeys(object)
      .flat()
      .flatMap((name) => byName.get(name) ?? []);
    return [...new Set([...likely, ...enabled])];
  });
  return commonFirst(ranked);
}

/** Resolves just the objects at the cursor, where an analysis would resolve them all. */
function sample(knowledge: Knowledge, site: Site): CatalogObject[] {
  const source = knowledge.catalog.sources.get(site.within.source ?? '');
  const metadata = metadataAt(knowledge, site);
  if (!source || !metadata) return [];
  const layers = knowledge.catalog.origins.sources.get(source.name)?.layers ?? [];
  const matches = layers.map(({ parts }) => indexOf(metadata).find(parts));
  const objects = objectsAt(knowledge, site);
  const step = Math.ceil(objects.length / RANKED_OBJECTS);
  return objects
    .filter((_, at) => at % step === 0)
    .map((object) => {
      const own = layers.filter(({ kind }, at) => kind === 'defaults' || matches[at]?.includes(object));
      return resolveObject(source, metadata.kind, object, own);
    });
}

/** Each name once. Those that more objects have come first, and the rest keep their order. */
function commonFirst(lists: FieldMetadata[][]): Candidate[] {
  const byName = new Map<string, { field: FieldMetadata; count: number }>();
  for (const fields of lists) {
    for (const field of fields) {
      const seen = byName.get(field.name);
      if (seen) seen.count++;
      else byName.set(field.name, { field, count: 1 });
    }
  }
  return [...byName.values()]
    .sort((a, b) => b.count - a.count)
    .map(({ field }) => ({
      label: field.name,
      kind: 'field',
      describe: () => ({ detail: typePhrase(field), documentation: field.comment }),
    }));
}
