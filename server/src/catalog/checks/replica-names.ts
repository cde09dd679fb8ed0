/** The schemas and names that replications take in the target. */
import { groupBy } from '../../common/group-by';
import type { NameInSchema } from '../../db/common/metadata';
import type { Place } from '../diagnostics/diagnostic';
import { listed, ticked } from '../diagnostics/wording';
import { MAX_NAME_BYTES } from '../metadata/names';
import type { Catalog, CatalogObject } from '../model/model';
import type { ReplicaKind } from '../model/replication';
import type { ResolvedTable } from '../replications/resolve-replication';
import { valuePlace } from '../yaml/tree';
import type { Findings } from './findings';
import { isReservedSchema } from './target-collision';

const KINDS: ReplicaKind[] = ['table', 'view', 'stream', 'task'];

interface Claim extends NameInSchema {
  by: ResolvedTable;
  kind: ReplicaKind;
}

function claimsOf(tables: ResolvedTable[]): Claim[] {
  return tables.flatMap((by) => KINDS.map((kind) => ({ by, kind, ...by.table.objects[kind] })));
}

export function schemaConflict(catalog: Catalog, tables: ResolvedTable[], findings: Findings): void {
  const owners = new Map([
    ...[...catalog.sources.values()].map(({ name, schema }) => [schema, `the source ${ticked(name)}`] as const),
    ...[...catalog.replications.values()].map((it) => [it.schema, `the replication ${ticked(it.name)}`] as const),
  ]);
  const custom = claimsOf(tables).filter(({ by, kind }) => by.settings.get(`schemas.${kind}`)?.value.kind === 'scalar');
  for (const [schema, claims] of groupBy(custom, (claim) => claim.schema)) {
    const users = [...new Set(claims.map(({ by }) => ticked(by.table.replication)))];
    const owner = owners.get(schema);
    const causes = [
      isReservedSchema(schema) && 'is reserved in the target',
      owner !== undefined && `belongs to ${owner}`,
      users.length > 1 && `would serve the replications ${listed(users)}`,
    ];
    const cause = causes.find(Boolean);
    if (!cause) continue;
    const message = `The schema ${ticked(schema)} ${cause}. Choose another, or leave it out to use the staging schema.`;
    for (const { by, kind } of claims) {
      findings.forTable(by.table, 'schema-conflict', placeOf(by, `schemas.${kind}`), () => message);
    }
  }
}

export function replicaTooLong(resolved: ResolvedTable, findings: Findings): void {
  const long = claimsOf([resolved]).filter(({ name }) => Buffer.byteLength(name) > MAX_NAME_BYTES);
  if (long.length === 0) return;
  const kinds = listed(long.map(({ kind }) => kind));
  const phrase = (tables: string): string =>
    `With its suffix, the name of the ${kinds} of ${tables} is over the ${MAX_NAME_BYTES} bytes that PostgreSQL keeps. Set shorter \`suffixes\`, or empty ones with \`schemas\`.`;
  findings.forTable(resolved.table, 'target-collision', resolved.key, phrase);
}

export function deletedFieldCollision({ table, key }: ResolvedTable, findings: Findings): void {
  if (!table.metadata?.fields.some(({ name }) => name === '_deleted')) return;
  const phrase = (tables: string): string =>
    `${tables} has a field \`_deleted\`, which is the name of the column that marks deleted rows. Rename it in staging.`;
  findings.forTable(table, 'target-collision', key, phrase);
}

export function replicaCollision(tables: ResolvedTable[], loaded: CatalogObject[], findings: Findings): void {
  const taken = new Map<string, string>([
    ...loaded.map(({ source, table, name }) => [`${source.schema}\0${table}`, `the table of ${name}`] as const),
    ...tables.map(({ table: { staging } }) => [`${staging.schema}\0${staging.name}`, 'a staging table'] as const),
  ]);
  const claims = claimsOf(tables.filter(({ table }) => table.enabled));
  // A procedure may share its name with a table or a view.
  const byName = groupBy(claims, ({ kind, schema, name }) => `${schema}\0${name}${kind === 'task' ? '\0' : ''}`);
  for (const [place, group] of byName) {
    const users = [...group.map(({ by, kind }) => `the ${kind} of ${by.table.name}`), taken.get(place) ?? []].flat();
    if (users.length < 2) continue;
    for (const { by, schema, name } of group) {
      const own = group.filter((claim) => claim.by === by);
      const at = placeOf(by, ...own.map(({ kind }) => `suffixes.${kind}`));
      const message = `${schema}.${name} would be ${listed(users)}. Set \`suffixes\` or \`schemas\` to tell them apart.`;
      findings.forTable(by.table, 'target-collision', at, () => message);
    }
  }
}

function placeOf({ key, settings }: ResolvedTable, ...names: string[]): Place {
  const entry = names.map((name) => settings.get(name)).findLast(Boolean);
  return entry ? valuePlace(entry) : key;
}
