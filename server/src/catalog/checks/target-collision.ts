import { remembered } from '../../common/remembered';
import { groupBy } from '../../common/group-by';
import { relatedPlace } from '../diagnostics/diagnostic';
import { listed, ticked } from '../diagnostics/wording';
import { currentViewName, MAX_NAME_BYTES } from '../metadata/names';
import type { Catalog, CatalogField, CatalogObject } from '../model/model';
import type { ResolvedReplication } from '../replications/resolve-replication';
import type { ResolvedSource } from '../sources/resolve-source';
import { placeFor, type Findings } from './findings';

const RESERVED_SCHEMA = /^(?:_tidemark|_tidemark_control|information_schema|pg_.*)$/s;

export function isReservedSchema(schema: string): boolean {
  return RESERVED_SCHEMA.test(schema);
}

export function stagingSchemaCollision({ replication, origins }: ResolvedReplication, findings: Findings): void {
  if (!isReservedSchema(replication.schema)) return;
  const message = `The schema ${ticked(replication.schema)} is reserved in the target. Set \`schema\` to the one with the staging tables.`;
  const place = origins.settings.findLast(({ key }) => key.text === 'schema')?.value ?? origins.key;
  findings.atPath(['replications', replication.name], 'target-collision', place, message);
}

export function schemaCollision({ source, origins }: ResolvedSource, findings: Findings): void {
  if (!isReservedSchema(source.schema)) return;
  const message = `The schema ${ticked(source.schema)} is reserved in the target. Set \`schema\` to another name.`;
  const written = origins.settings.get('schema')?.value;
  const place = written?.kind === 'scalar' ? written : origins.key;
  findings.atPath(['sources', source.name], 'target-collision', place, message, { facts: { setting: 'schema' } });
}

export function tableCollision(catalog: Catalog, objects: CatalogObject[], findings: Findings): void {
  const enabled = objects.filter((object) => object.enabled);
  const inTarget = objects.filter(({ source }) => isTarget(catalog, source.connection));
  const sourceTables = groupBy(inTarget, ({ metadata }) => tableKey(metadata.schema ?? '', metadata.name));
  for (const [key, group] of groupBy(enabled, ({ source, table }) => tableKey(source.schema, table))) {
    const [first, second] = group;
    if (!first) continue;
    const table = `${first.source.schema}.${first.table}`;
    const read = sourceTables.get(key)?.find((object) => object.enabled);
    if (!second && !read) continue;
    const cut = group.some(
      ({ metadata, origins }) => !origins.settings.has('table') && isCutShort(metadata.name, first.table),
    );
    const why = cut ? `, as PostgreSQL cuts names at ${MAX_NAME_BYTES} bytes` : '';
    const message = read
      ? `The target table ${table} is the very table that ${read.name} reads. Set the source's \`schema\`, or \`table\`.`
      : `${listed(group.map(({ name }) => name))} would share the target table ${table}${why}. Set \`table\` to tell them apart.`;
    for (const object of group) {
      const other = read ?? (object === first ? second : undefined) ?? first;
      const related = [relatedPlace(placeFor(other, 'table'), `The entry of ${other.name}.`)];
      findings.forObject(object, 'target-collision', placeFor(object, 'table'), () => message, {
        related,
        facts: { setting: 'table' },
      });
    }
  }
}

export function viewCollision(objects: CatalogObject[], findings: Findings): void {
  const enabled = objects.filter((object) => object.enabled);
  const histories = enabled.filter(({ mergeStrategy }) => mergeStrategy === 'history');
  const tables = new Map(
    histories.length > 0 ? enabled.map((object) => [tableKey(object.source.schema, object.table), object]) : [],
  );
  for (const object of histories) {
    const view = currentViewName(object.table);
    const other = tables.get(tableKey(object.source.schema, view));
    if (!other) continue;
    const message = `The view ${object.source.schema}.${view} of ${object.name} would have the name of the table of ${other.name}. Set \`table\` on one of them.`;
    const related = [relatedPlace(placeFor(other, 'table'), `The entry of ${other.name}.`)];
    findings.forObject(object, 'target-collision', placeFor(object, 'table'), () => message, {
      related,
      facts: { setting: 'table' },
    });
  }
}

const allDiffer = remembered(
  (fields: CatalogField[]) => new Set(fields.map(({ column }) => column)).size === fields.length,
);

export function fieldCollision(object: CatalogObject, findings: Findings): void {
  if (allDiffer(object.fields)) return;
  const taken = new Map<string, CatalogField>();
  for (const field of object.fields) {
    if (!field.enabled) continue;
    const first = taken.get(field.column);
    if (!first) {
      taken.set(field.column, field);
      continue;
    }
    // The one with an `as` has taken the name of the other.
    const [blamed, rival] = first.as !== undefined && field.as === undefined ? [first, field] : [field, first];
    const { name } = blamed.metadata;
    const isCut = [blamed, rival].some(({ as, metadata }) => isCutShort(as ?? metadata.name, field.column));
    const why = isCut ? `, as PostgreSQL cuts names at ${MAX_NAME_BYTES} bytes` : '';
    const phrase = (objects: string): string =>
      `The field ${ticked(name)} of ${objects} would share its target column ${ticked(field.column)} with ${ticked(rival.metadata.name)}${why}. Give it another name with \`as\` under \`fields\`, or disable it.`;
    findings.forObject(object, 'target-collision', blamed.origins?.get('as')?.value ?? placeFor(object), phrase, {
      facts: { setting: 'fields', name },
    });
  }
}

/** A character takes up to four bytes, so a name that was cut can be three short of the limit. */
function isCutShort(written: string, name: string): boolean {
  return written !== name && Buffer.byteLength(name) > MAX_NAME_BYTES - 4;
}

function isTarget({ target, connections }: Catalog, connection: string): boolean {
  return target !== undefined && connections.get(target) === connections.get(connection);
}

function tableKey(schema: string, table: string): string {
  return `${schema}\0${table}`;
}
