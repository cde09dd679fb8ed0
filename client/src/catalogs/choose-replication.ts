import * as vscode from 'vscode';
import type { CatalogSummary, ReplicationSummary } from '../../../server/src/protocol/catalogs';
import { Failure } from '../../../server/src/protocol/failure';
import type { ReplicationId } from '../../../server/src/protocol/grid-replications';
import { answered } from '../common/ask';
import type { Subject } from '../common/subject';
import { counted, withoutIcons } from '../common/wording';

export function requireReplications({ replications }: CatalogSummary): void {
  if (replications.length === 0) throw new Failure('This catalog has no replication. Run "Tidemark: Add Replication".');
}

export function replicationNamed({ replications }: CatalogSummary, name: string): ReplicationSummary {
  const found = replications.find((replication) => replication.name === name);
  if (!found) throw new Failure(`The catalog no longer has the replication "${name}".`);
  return found;
}

/** The one that a command was invoked on, else the only one, else the user's pick. */
export async function chooseReplication(catalog: CatalogSummary, { replicated }: Subject): Promise<ReplicationId> {
  if (replicated?.[0]) return replicated[0];
  requireReplications(catalog);
  const items = catalog.replications.map(({ name, tables }) => ({
    label: withoutIcons(name),
    description: counted(tables.length, 'table'),
    name,
  }));
  const only = items.length === 1 ? items[0] : undefined;
  const picked = only ?? (await answered(vscode.window.showQuickPick(items, { placeHolder: 'Choose a replication' })));
  return { replication: picked.name };
}

export function selectorOf(catalog: CatalogSummary, { replication, table }: ReplicationId): string {
  const { selector, tables } = replicationNamed(catalog, replication);
  if (table === undefined) return selector;
  const found = tables.find(({ name }) => name === table);
  if (!found) throw new Failure(`The replication "${replication}" no longer has the table "${table}".`);
  return found.selector;
}
