/** Which field each column of a loaded table has the values of. The catalog says only which it should have by now. */
import { respellings, targetName } from '../../catalog/metadata/names';
import type { CatalogField, CatalogObject } from '../../catalog/model/model';
import { addedColumns } from '../../catalog/model/strategies';
import { Failure } from '../../protocol/failure';
import { endColumnAfter, type HeldColumn, type LastLoad } from './tables';

/** A state that does not list them is of a table whose columns are called as their fields are. */
export function heldColumns(last: LastLoad): HeldColumn[] {
  if (last.held) return last.held;
  const loaded = last.columns.map(({ name, id }) => ({ column: name, field: name, id }));
  const own = addedColumns(last);
  const taken = new Set([...own, endColumnAfter(last), ...loaded.map(({ column }) => column)]);
  const kept = last.excluded.flatMap((field, at) => {
    const column = targetName(field);
    if (taken.has(column)) return [];
    taken.add(column);
    return { column, field, id: last.excludedIds?.[at] ?? undefined };
  });
  return [...loaded, ...kept];
}

/** Gives the field that a column was last filled from, under the name that it had then. */
export function fieldsByColumn(last: LastLoad | null): (column: string) => string {
  const fields = new Map(last ? heldColumns(last).map(({ column, field }) => [column, field]) : []);
  return (column) => fields.get(column) ?? column;
}

export interface Holding {
  held: HeldColumn;
  /** Absent where the source no longer has it. */
  field?: CatalogField;
  by?: 'name' | 'case' | 'id';
}

/** Finds each column's field: by its name, or else by its id if ids still hold, or else in another letter case. */
export function holdings({ fields }: CatalogObject, last: LastLoad, idsHold = false): Holding[] {
  const all: Holding[] = heldColumns(last).map((held) => ({ held }));
  const free = new Map(fields.map((field) => [field.metadata.name, field]));
  const pair = (by: Holding['by'], find: (held: HeldColumn) => string | undefined): void => {
    for (const holding of all.filter(({ field }) => !field)) {
      const name = find(holding.held);
      const field = name === undefined ? undefined : free.get(name);
      if (!field) continue;
      free.delete(field.metadata.name);
      const isRespelt = by === 'id' && field.metadata.name.toLowerCase() === holding.held.field.toLowerCase();
      Object.assign(holding, { field, by: isRespelt ? 'case' : by });
    }
  };
  pair('name', ({ field }) => field);
  pair('name', ({ field }) =>
    [...free.keys()].find((name) => targetName(name) === field && !last.excluded.includes(name)),
  );
  if (idsHold) {
    const byId = new Map(fields.map(({ metadata }) => [metadata.id, metadata.name]));
    pair('id', ({ id }) => (id === undefined ? undefined : byId.get(id)));
  }
  const left = all.filter(({ field }) => !field).map(({ held }) => held.field);
  const respelt = respellings(left, [...free.keys()]);
  pair('case', ({ field }) => respelt.get(field));
  return all;
}

/** The object with its columns called as the table has them, which the next load may change. */
export function withLoadedNames(object: CatalogObject, last: LastLoad | null): CatalogObject {
  const columns = new Map(last ? holdings(object, last).map(({ field, held }) => [field, held.column]) : []);
  const fields = object.fields.map((field) => ({ ...field, column: columns.get(field) ?? field.column }));
  return { ...object, fields };
}

/** For those who would take a column for the field that the catalog now gives it to. */
export function refuseOtherNames(object: CatalogObject, last: LastLoad): void {
  const all = holdings(object, last);
  const loaded = new Set(last.columns.map(({ name }) => name));
  const [columns, taken] = [new Map(all.map((it) => [it.field, it])), new Set(all.map(({ held }) => held.column))];
  const renamed = object.fields.find((field) => {
    const holding = columns.get(field);
    if (!field.enabled) return false;
    // A load can have seen a rename in the source that the metadata file has not.
    if (!holding) return taken.has(field.column) && (!loaded.has(field.column) || field.as !== undefined);
    return holding.by === 'name' && holding.held.column !== field.column;
  });
  if (!renamed) return;
  throw new Failure(
    `The loaded copy of ${object.name} is out of date, because the field "${renamed.metadata.name}" now goes to the column "${renamed.column}".`,
    { detail: { code: 'load-needed', object: object.name } },
  );
}
