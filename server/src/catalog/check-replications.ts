import { duplicateTable } from './checks/duplicate-key';
import { deletedFieldCollision, replicaCollision, replicaTooLong, schemaConflict } from './checks/replica-names';
import { flagOverlap, missingSetting, stagingFields, unknownStagingTable } from './checks/replicated-table';
import { stagingSchemaCollision } from './checks/target-collision';
import { warehouseConnection, warehouseUse } from './checks/warehouses';
import type { Findings } from './findings';
import type { Catalog, CatalogObject } from './model';
import type { ResolvedReplication } from './resolve-replication';

/** For enabled tables only, so that a table can be deactivated whatever has become of it. */
const TABLE_CHECKS = [missingSetting, stagingFields, flagOverlap, replicaTooLong, deletedFieldCollision];

export function checkReplications(
  catalog: Catalog,
  replications: ResolvedReplication[],
  objects: CatalogObject[],
  findings: Findings,
): void {
  warehouseConnection(catalog, findings);
  warehouseUse(catalog, replications, findings);
  for (const replication of replications) {
    stagingSchemaCollision(replication, findings);
    for (const resolved of replication.tables) {
      unknownStagingTable(resolved, replication.staging, findings);
      duplicateTable(catalog, resolved, findings);
      if (resolved.table.enabled) for (const check of TABLE_CHECKS) check(resolved, findings);
    }
  }
  const tables = replications.flatMap((replication) => replication.tables);
  if (tables.length === 0) return;
  schemaConflict(
    catalog,
    tables.filter(({ table }) => table.enabled),
    findings,
  );
  replicaCollision(
    tables,
    objects.filter(({ enabled }) => enabled),
    findings,
  );
}
