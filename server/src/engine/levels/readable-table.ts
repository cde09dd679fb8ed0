import type { CatalogObject } from '../../catalog/model';
import { displayName, targetName } from '../../catalog/names';
import type { Session } from '../../db/session';
import { Failure } from '../../protocol/failure';
import { qualifiedName } from '../../sql/quote';
import { LOADED_AT, ROW_HASH, type Column } from '../load/columns';
import { keyColumns } from '../load/keys';
import { filterDigest } from '../load/plan';
import { inspectTable } from '../load/target-table';
import { readTableState } from '../state/tables';

/** Where an object's rows can be read in the target. */
export interface ReadableTable {
  object: CatalogObject;
  /** Quoted and qualified. */
  table: string;
  /** Those of its enabled fields, in the source's order. */
  columns: Column[];
  /** The table's other columns, but for Tidemark's own: what disabled and removed fields left behind. */
  withheld: string[];
  /** Sorting by these gives the same order every time. Empty where there is no key. */
  order: Column[];
  warnings: string[];
}

export function neverLoaded({ name }: CatalogObject): Failure {
  return new Failure(`${name} is managed, but the target has no loaded copy of it. Run "tidemark load ${name}" first.`);
}

/** A managed object's table, as its last load left it. */
export async function loadedTable(session: Session, object: CatalogObject): Promise<ReadableTable> {
  const name = { schema: object.source.schema, table: object.table };
  const { lastLoad } = await readTableState(session, name);
  const table = await inspectTable(session, name);
  // A changed "table" can point at the rows of another object.
  if (lastLoad?.object !== displayName('', object.metadata) || !table?.isTable) throw neverLoaded(object);

  const known = object.fields.map(({ metadata }) => targetName(metadata.name));
  const enabled = known.filter((_, index) => object.fields[index]?.enabled);
  // The kept column of a field that was enabled again since then is out of date.
  const loaded = new Set(lastLoad.columns.map((column) => column.name));
  const columns = keyColumns(enabled, table.columns).filter((column) => loaded.has(column.name));
  const shown = new Set(columns.map((column) => column.name));
  if (shown.size === 0) throw neverLoaded(object);
  const unloaded = enabled.filter((field) => !shown.has(field));
  const unknown = [...loaded].filter((field) => !known.includes(field));
  return {
    object,
    table: qualifiedName(name.schema, name.table),
    columns,
    withheld: table.columns
      .map((column) => column.name)
      .filter((column) => !shown.has(column) && column !== LOADED_AT && column !== ROW_HASH),
    order: sortKey(object, columns),
    warnings: [
      ...(lastLoad.filter === filterDigest(object)
        ? []
        : [`Its "where" has changed since it was loaded. Run "tidemark load ${object.name} --full" to apply that.`]),
      ...unloaded.map((field) => `Field "${field}" is left out, as the last load did not bring it.`),
      ...unknown.map(
        (field) =>
          `Field "${field}" is left out, as the metadata file lacks it. Run "tidemark extract ${object.source.name}".`,
      ),
    ],
  };
}

/** Under `append` a key repeats, so the other columns break its ties. */
export function sortKey(object: CatalogObject, columns: Column[]): Column[] {
  const key = keyColumns(object.key.map(targetName), columns);
  if (key.length === 0 || object.mergeStrategy !== 'append') return key;
  return [...key, ...columns.filter((column) => !key.includes(column))];
}
