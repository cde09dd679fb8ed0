import type { Catalog } from '../../catalog/model/model';
import type { ResolvedTable } from '../../catalog/replications/resolve-replication';
import { REPLICATION_DEFAULTS } from '../../catalog/schema/replication-schema';
import { fieldsNamed } from '../../catalog/sources/resolve-fields';
import { positionOf } from '../../catalog/yaml/positions';
import { scalarsOf } from '../../catalog/yaml/tree';
import type { Knowledge } from '../knowledge';
import { counted, objectPhrase, typePhrase } from '../phrases';
import type { Spot } from '../sites';
import { replicationNamed, stagingTablesAt, tableNamed } from '../staging';
import { escaped, paragraphs, table } from './markdown';

const WITHOUT_DEFAULT = ['candidateKey', 'timestampField', 'sequenceField', 'changeField', 'warehouse', 'deltaSize'];

export function describeWarehouse({ catalog }: Knowledge, { node }: Spot): string | undefined {
  const warehouse = catalog.warehouses.get(node.text);
  if (!warehouse) return undefined;
  const { name, role, connection, settings } = warehouse;
  return paragraphs(
    `**${escaped(name)}**: warehouse`,
    role !== undefined && `Merges run as the role ${escaped(role)}.`,
    connection !== undefined && `They use the connection ${escaped(connection)}.`,
    Object.keys(settings).length > 0 && table(['Setting', 'Value'], Object.entries(settings)),
  );
}

export function describeReplication(knowledge: Knowledge, { node }: Spot): string | undefined {
  const resolved = replicationNamed(knowledge, node.text);
  if (!resolved) return undefined;
  const { name, schema, tables } = resolved.replication;
  return paragraphs(
    `**${escaped(name)}**: merges the change records in the schema ${escaped(schema)}.`,
    `${tables.filter(({ enabled }) => enabled).length} of ${counted(tables.length, 'table')} active.`,
    resolved.staging.tables.length === 0 && 'Extract its metadata to have its tables and fields completed and checked.',
  );
}

export function describeStagingTable(knowledge: Knowledge, { site, node }: Spot): string | undefined {
  const resolved = tableNamed(replicationNamed(knowledge, site.within.replication), node.text);
  if (!resolved) return undefined;
  const { staging, metadata, objects } = resolved.table;
  return paragraphs(
    `**${escaped(`${staging.schema}.${staging.name}`)}**: staging ${metadata ? objectPhrase(metadata) : 'table'}`,
    metadata?.comment !== undefined && escaped(metadata.comment),
    table(
      ['Object', 'Name'],
      Object.entries(objects).map(([kind, { schema, name }]) => [kind, `${schema}.${name}`]),
    ),
    table(['Setting', 'Value', 'From'], settingRows(knowledge.catalog, resolved)),
  );
}

function settingRows(catalog: Catalog, { settings }: ResolvedTable): string[][] {
  const defaults = new Map<string, string>(Object.entries(REPLICATION_DEFAULTS));
  return [...WITHOUT_DEFAULT, ...defaults.keys()].flatMap((name) => {
    const [entry, fallback] = [settings.get(name), defaults.get(name)];
    if (!entry) return fallback === undefined ? [] : [[name, fallback, 'default']];
    const written = scalarsOf(entry.value).map(({ text }) => text);
    return [[name, written.join(', '), `${entry.key.file}:${positionOf(catalog, entry.key).line}`]];
  });
}

export function describeStagingField(knowledge: Knowledge, { site, node }: Spot): string | undefined {
  const fields = stagingTablesAt(knowledge, site).flatMap((staging) => fieldsNamed(node.text, staging.fields));
  const [field] = fields;
  if (!field) return undefined;
  const types = [...new Set(fields.map(typePhrase))].join('; ');
  return paragraphs(`**${escaped(field.name)}**: ${escaped(types)}`, field.comment && escaped(field.comment));
}
