import type { Catalog, CatalogObject } from '../model/model';
import type { ResolvedReplication } from '../replications/resolve-replication';
import { duplicateTable } from './duplicate-key';
import type { Findings } from './findings';
import { deletedFieldCollision, replicaCollision, replicaTooLong, schemaConflict } from './replica-names';
import { flagOverlap, missingSetting, stagingFields, unknownStagingTable } from './replicated-table';
import { stagingSchemaCollision } from './target-collision';
import { warehouseConnection, warehouseUse } from './warehouses';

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
