import { unwritableKind } from '../connections/connection-text';
import { relatedPlace } from '../diagnostics/diagnostic';
import { didYouMean, ticked } from '../diagnostics/wording';
import type { Catalog } from '../model/model';
import type { ResolvedReplication } from '../replications/resolve-replication';
import { entriesOf } from '../yaml/tree';
import type { Findings } from './findings';

export function warehouseConnection({ warehouses, connections, origins }: Catalog, findings: Findings): void {
  for (const { name, connection = '' } of warehouses.values()) {
    const kind = unwritableKind(connections.get(connection) ?? '');
    const written = origins.warehouses.get(name)?.get('connection')?.value;
    if (!written || kind === undefined) continue;
    const message = `${ticked(connection)} is a ${kind} connection. Name one to the target's own database, or leave it out.`;
    findings.atPath(['warehouses', name], 'invalid-value', written, message);
  }
}

/** Must follow the checks of the warehouses themselves, whose errors it hands on to the tables that use them. */
export function warehouseUse(catalog: Catalog, replications: ResolvedReplication[], findings: Findings): void {
  if (replications.length === 0) return;
  const errors = findings.list().filter(({ severity }) => severity === 'error');
  const choices = [...catalog.warehouses.keys()];
  for (const { replication, origins, tables } of replications) {
    const entries = [...origins.settings, ...origins.tables.flatMap(({ value }) => entriesOf(value))];
    for (const { key, value } of entries) {
      if (key.text !== 'warehouse' || value.kind !== 'scalar' || value.text.trim() === '') continue;
      const name = value.text;
      const users = tables.filter(({ settings }) => settings.get('warehouse')?.value === value);
      const scope = { replication: replication.name, objects: users.map(({ table }) => table.name) };
      const { file, start, end } = value;
      const found = { file, start, end, severity: 'error', scope } as const;
      const error = errors.find((it) => it.scope.warehouse === name);
      if (!catalog.warehouses.has(name)) {
        const message = `There is no warehouse ${ticked(name)}. ${didYouMean(name, choices, 'Add it under `warehouses`.')}`;
        findings.add({ ...found, code: 'unknown-warehouse', message, facts: { name, choices } });
      } else if (error) {
        const message = `The warehouse ${ticked(name)} has an error. ${error.message}`;
        findings.add({ ...found, code: 'invalid-value', message, related: [relatedPlace(error, error.message)] });
      }
    }
  }
}
