/** The Replication Settings form follows the catalog's schema, so a new key needs nothing here. */
import type { Diagnostic } from '../../catalog/diagnostics/diagnostic';
import type { Catalog } from '../../catalog/model/model';
import type { ResolvedReplication, ResolvedTable } from '../../catalog/replications/resolve-replication';
import { REPLICATION_KEYS, TABLE_KEYS } from '../../catalog/schema/replication-schema';
import { isWithin } from '../../catalog/yaml/positions';
import { entriesOf, scalarsOf, type Entry } from '../../catalog/yaml/tree';
import type { FormSetting, ReplicationForm } from '../../protocol/grid-replications';
import { shapeOf, type Shape } from '../shapes';
import { diagnosticsOf, problemOf, replicationSummary } from './replication-summary';

interface Key {
  path: string[];
  shape: Shape;
}

export function replicationForm(
  catalog: Catalog,
  resolved: ResolvedReplication,
  diagnostics: Diagnostic[],
  tableKey?: string,
): ReplicationForm {
  const { replication, origins } = resolved;
  const table = resolved.tables.find(({ key }) => key.text === tableKey);
  const own = table ? table.entries.flatMap(({ value }) => entriesOf(value)) : origins.settings;
  const root = ['replications', replication.name, ...(table ? ['tables', table.key.text] : [])];
  const found = diagnosticsOf(diagnostics, replication.name).filter(
    ({ scope }) => !table || (scope.objects?.includes(table.table.name) ?? true),
  );
  const inForce = (path: string[]): Entry | undefined =>
    table ? table.settings.get(path.join('.')) : writtenAt(own, path);
  const keys = keysOf(shapesOf(table ? TABLE_KEYS : REPLICATION_KEYS));

  const settings = keys.map(({ path, shape }): FormSetting => {
    const name = path.join('.');
    const entry = inForce(path);
    const above = table && entry && writtenAt(origins.settings, path);
    const fallback =
      name === 'schema' ? replication.name : path[0] === 'schemas' ? replication.schema : shape.meta.default;
    const choices = choicesOf(shape, catalog, table ? [table] : resolved.tables);
    return {
      name,
      path: [...root, ...path],
      description: shape.meta.description ?? '',
      choices: choices && [...new Set([...choices, ...(valuesOf(entry) ?? [])])],
      isList: shape.item !== undefined,
      own: valuesOf(writtenAt(own, path)),
      inherited: inheritedOf(above, fallback),
      problems: found.filter((it) => isWithin(it, entry)).map(problemOf),
    };
  });
  const placed = keys.map(({ path }) => inForce(path));
  // On the replication's page, a table's own problems are left to that table's.
  const elsewhere = table ? [] : origins.tables;
  const rest = found.filter((it) => ![...placed, ...elsewhere].some((entry) => isWithin(it, entry)));
  return {
    replication: replicationSummary(resolved, diagnostics),
    table: table?.key.text,
    settings,
    problems: rest.map(problemOf),
  };
}

function writtenAt(entries: Entry[], [first, ...rest]: string[]): Entry | undefined {
  const found = entries.filter(({ key }) => key.text === first);
  if (rest.length === 0) return found.at(-1);
  return writtenAt(
    found.flatMap(({ value }) => entriesOf(value)),
    rest,
  );
}

function shapesOf(keys: NonNullable<Shape['keys']>): Key[] {
  return Object.entries(keys).map(([key, schema]) => ({ path: [key], shape: shapeOf(schema) }));
}

/** Those that hold a value: maps with fixed keys are opened, and `tables` is left out. */
function keysOf(keys: Key[]): Key[] {
  return keys.flatMap(({ path, shape }) => {
    if (shape.keys) return shapesOf(shape.keys).map((inner) => ({ ...inner, path: [...path, ...inner.path] }));
    return shape.record ? [] : { path, shape };
  });
}

function choicesOf({ meta }: Shape, { warehouses }: Catalog, tables: ResolvedTable[]): readonly string[] | undefined {
  const fields = tables.flatMap(({ table }) => table.metadata?.fields ?? []).map(({ name }) => name);
  const named = meta.names === 'warehouse' ? [...warehouses.keys()] : meta.names === 'stagingField' ? fields : [];
  return named.length > 0 ? named : meta.choices;
}

function inheritedOf(above: Entry | undefined, fallback: unknown): FormSetting['inherited'] {
  const values = valuesOf(above);
  if (values) return { values, from: 'replication' };
  return typeof fallback === 'string' ? { values: [fallback], from: 'default' } : undefined;
}

function valuesOf(entry: Entry | undefined): string[] | undefined {
  return entry && scalarsOf(entry.value).map(({ text }) => text);
}
