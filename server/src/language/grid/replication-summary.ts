import type { Diagnostic } from '../../catalog/diagnostics/diagnostic';
import { entryName } from '../../catalog/metadata/names';
import type { ResolvedReplication } from '../../catalog/replications/resolve-replication';
import type { Problem, ReplicationSummary } from '../../protocol/catalogs';

export function replicationSummary(
  { replication, staging, tables }: ResolvedReplication,
  diagnostics: Diagnostic[],
): ReplicationSummary {
  const { name, schema } = replication;
  const listed = new Set(tables.map(({ table }) => table.staging.name));
  return {
    name,
    selector: entryName({ name }),
    schema,
    problems: diagnosticsOf(diagnostics, name)
      .filter(({ scope }) => !scope.objects?.length)
      .map(problemOf),
    tables: tables.map(({ key, table }) => ({
      name: key.text,
      selector: table.name,
      enabled: table.enabled,
      mergeTable: `${table.objects.table.schema}.${table.objects.table.name}`,
      problems: diagnosticsOf(diagnostics, name)
        .filter(({ scope }) => scope.objects?.includes(table.name))
        .map(problemOf),
    })),
    unlisted: staging.tables.filter((it) => !listed.has(it.name)).map((it) => entryName({ name: it.name })),
  };
}

export function diagnosticsOf(diagnostics: Diagnostic[], replication: string): Diagnostic[] {
  return diagnostics.filter(({ scope, severity }) => scope.replication === replication && severity !== 'hint');
}

export function problemOf({ severity, message }: Diagnostic): Problem {
  return { severity: severity === 'error' ? severity : 'warning', message };
}
