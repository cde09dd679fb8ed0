import { connectionKind } from '../../catalog/connections/connection-text';
import type { Place } from '../../catalog/diagnostics/diagnostic';
import type { CatalogField } from '../../catalog/model/model';
import { BUILT_IN_PARAMETERS } from '../../catalog/schema/schema';
import type { Named } from '../../catalog/schema/values';
import { cachedFilter } from '../../catalog/sources/filter-cache';
import { fieldsMatching, fieldsNamed } from '../../catalog/sources/resolve-fields';
import { placeInScalar } from '../../catalog/yaml/scalar-place';
import type { FieldMetadata } from '../../db/common/metadata';
import { findField } from '../../sql/find-field';
import { resolvedAt, type Analysed } from '../knowledge';
import { valueShape } from '../options';
import { counted, levelPhrase, valuePhrase } from '../phrases';
import { knownObjects, parametersAt, tablesAt } from '../populations';
import { isFilter, spotAt, spotNames, valueNames, type Cursor, type Site, type Spot } from '../sites';
import { kindAt } from '../source-kind';
import { escaped, paragraphs } from './markdown';
import { describeFields, describeObjects } from './objects';
import { describeReplication, describeStagingField, describeStagingTable, describeWarehouse } from './replications';
import * as workspaces from './workspaces';

export interface Hover {
  place: Place;
  markdown: string;
}

type Describer = (analysed: Analysed, spot: Spot) => string | undefined;

const DESCRIBERS: Partial<Record<Named, Describer>> = {
  connection: describeConnection,
  source: describeSource,
  parameter: (analysed, { node, site }) => describeParameter(analysed, site, node.text),
  object: (analysed, { site }) => describeObjects(analysed.catalog, resolvedAt(analysed, site)),
  field: describeField,
  watermarkField: describeField,
  checkField: describeField,
  warehouse: describeWarehouse,
  replication: describeReplication,
  stagingTable: describeStagingTable,
  stagingField: describeStagingField,
  template: workspaces.describeTemplate,
  workspace: workspaces.describeWorkspace,
  workspaceObject: workspaces.describeChosenObject,
  workspaceTable: workspaces.describeWorkspaceTable,
  batch: workspaces.describeBatch,
  schedule: workspaces.describeSchedule,
};

export function hover(analysed: Analysed, cursor: Cursor): Hover | undefined {
  const spot = spotAt(analysed.catalog, cursor);
  if (!spot) return undefined;
  const names = spotNames(spot);
  if (isFilter(names)) return hoverInFilter(analysed, spot, cursor.offset);
  const markdown = ((names && DESCRIBERS[names]) ?? describeSetting)(analysed, spot);
  const { file, start, end } = spot.node;
  return markdown ? { place: { file, start, end }, markdown } : undefined;
}

function hoverInFilter(analysed: Analysed, spot: Spot, offset: number): Hover | undefined {
  const { parameters, systemNames = [], ...filter } = cachedFilter(spot.node.text, kindAt(analysed, spot.site));
  const fields = [...filter.fields, ...systemNames];
  for (const reference of [...parameters, ...fields]) {
    const place = placeInScalar(spot.node, reference);
    if (offset < place.start || offset > place.end) continue;
    const field = fields.find((it) => it === reference);
    const markdown = field
      ? describeFields(
          fieldsAt(analysed, spot, (all) => {
            const name = findField(
              field,
              all.map((it) => it.name),
            );
            return all.filter((it) => it.name === name);
          }),
        )
      : describeParameter(analysed, spot.site, reference.name);
    return markdown ? { place, markdown } : undefined;
  }
  return undefined;
}

function describeSetting(analysed: Analysed, { site, node, isKey }: Spot): string | undefined {
  const { description, choices, choiceDescriptions = {}, default: fallback } = valueShape(analysed, site).meta;
  if (!isKey) return Object.entries(choiceDescriptions).find(([choice]) => choice === node.text)?.[1];
  return paragraphs(
    description,
    choices?.map((choice) => [`- \`${choice}\``, choiceDescriptions[choice]].filter(Boolean).join(': ')).join('\n'),
    ['string', 'number', 'boolean'].includes(typeof fallback) && `Default: \`${String(fallback)}\``,
  );
}

function describeField(analysed: Analysed, spot: Spot): string | undefined {
  const find = spot.isKey ? fieldsMatching : fieldsNamed;
  return describeFields(fieldsAt(analysed, spot, (fields) => find(spot.node.text, fields)));
}

function fieldsAt(analysed: Analysed, { site }: Spot, pick: (all: FieldMetadata[]) => FieldMetadata[]): CatalogField[] {
  const objects =
    valueNames(site) === 'workspaceFilter'
      ? tablesAt(analysed.catalog, knownObjects(analysed), site).map(({ object }) => object)
      : resolvedAt(analysed, site);
  return [...new Set(objects)].flatMap((object) => {
    const picked = new Set(pick(object.metadata.fields));
    return object.fields.filter(({ metadata }) => picked.has(metadata));
  });
}

/** Shows nothing of the connection's text, which may hold a password. */
function describeConnection({ catalog }: Analysed, { node }: Spot): string | undefined {
  const text = catalog.connections.get(node.text);
  if (text === undefined) return undefined;
  const readers = [...catalog.sources.values()].filter(({ connection }) => connection === node.text);
  return paragraphs(
    `**${escaped(node.text)}**: ${[connectionKind(text), 'connection'].filter(Boolean).join(' ')}`,
    catalog.target === node.text && 'The target of every load.',
    readers.length > 0 && `Read by ${escaped(readers.map(({ name }) => name).join(', '))}.`,
  );
}

function describeSource({ catalog, objects }: Analysed, { node }: Spot): string | undefined {
  const source = catalog.sources.get(node.text);
  if (!source) return undefined;
  const all = objects.get(source.name);
  return paragraphs(
    `**${escaped(source.name)}**: reads the connection ${escaped(source.connection)} into the schema ${escaped(source.schema)}.`,
    `Level: ${levelPhrase(source)}.`,
    all
      ? `${all.filter(({ enabled }) => enabled).length} of ${counted(all.length, 'object')} enabled.`
      : 'Extract its metadata to have its objects and fields completed and checked.',
  );
}

function describeParameter({ catalog }: Analysed, site: Site, name: string): string | undefined {
  if (BUILT_IN_PARAMETERS.includes(name.toLowerCase()))
    return `**${escaped(name)}**: built in, and set when a run starts.`;
  const found = parametersAt(catalog, site).get(name.toLowerCase());
  if (!found) return undefined;
  return paragraphs(
    `**${escaped(found.name)}** = ${escaped(valuePhrase(found.value))}`,
    found.from && `From ${escaped(found.from)}.`,
  );
}
