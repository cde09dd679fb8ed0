/** Where a workspace writes. Two connections count as one database if they have one name or one text. */
import { unwritableKind } from '../connections/connection-text';
import { ticked } from '../diagnostics/wording';
import { targetName } from '../metadata/names';
import type { Analysis, Catalog } from '../model/model';
import type { Workspace } from '../model/workspace';
import { entriesUnder, valueOf, type Entry } from '../yaml/tree';
import type { Findings } from './findings';
import { isReservedSchema } from './target-collision';

type Known = Omit<Analysis, 'diagnostics'>;

export function sandboxConnection(
  catalog: Catalog,
  { name, connection }: Workspace,
  entries: Entry[],
  findings: Findings,
): void {
  const written = valueOf(entries, 'connection');
  if (connection === undefined || !written) return;
  const kind = unwritableKind(catalog.connections.get(connection) ?? '');
  if (kind === undefined) return;
  const message = `${ticked(connection)} is a ${kind} connection, but a sandbox needs PostgreSQL or an embedded database. Name another, or leave it out to use the target.`;
  findings.atPath(['workspaces', name], 'invalid-value', written, message);
}

export function sandboxSchemas(
  catalog: Catalog,
  known: Known,
  workspace: Workspace,
  entries: Entry[],
  findings: Findings,
): void {
  const uses = schemaUses(catalog, known, workspace.connection ?? catalog.target);
  for (const { key } of entriesUnder(entries, 'schemas')) {
    const schema = targetName(key.text);
    const use = isReservedSchema(schema) ? 'is reserved' : uses.get(schema);
    if (use === undefined) continue;
    const message = `The schema ${ticked(schema)} ${use}, so a workspace may not write into it. Choose another schema or connection.`;
    findings.atPath(['workspaces', workspace.name], 'schema-conflict', key, message);
  }
}

function schemaUses(
  catalog: Catalog,
  { objects, replications }: Known,
  sandbox: string | undefined,
): Map<string, string> {
  const textOf = (name: string | undefined): string | undefined => name && (catalog.connections.get(name) ?? name);
  const uses = new Map<string, string>();
  for (const { name, connection } of catalog.sources.values()) {
    if (textOf(connection) !== textOf(sandbox)) continue;
    for (const { enabled, metadata } of objects.get(name) ?? []) {
      if (enabled && metadata.schema !== undefined) uses.set(metadata.schema, `is read by the source ${ticked(name)}`);
    }
  }
  if (textOf(catalog.target) !== textOf(sandbox)) return uses;
  for (const { name, schema } of catalog.sources.values()) uses.set(schema, `is written by loads of ${ticked(name)}`);
  for (const { name, schema, tables } of replications.values()) {
    const written = tables.flatMap((table) => Object.values(table.objects).map((object) => object.schema));
    for (const each of [schema, ...written]) uses.set(each, `is written by merges of ${ticked(name)}`);
  }
  return uses;
}
