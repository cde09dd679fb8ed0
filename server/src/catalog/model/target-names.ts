/** Which table an object gets in the target, and which column a field gets. */
import { SYSTEM_COLUMNS } from '../../sql/postgres-fields';
import { cutName, MAX_NAME_BYTES, targetName } from '../metadata/names';
import type { CatalogField, CatalogObject, Naming } from './model';

export interface ColumnRules {
  naming: Naming;
  /** The columns that Tidemark adds to the table. */
  added: string[];
}

export const AS_IN_SOURCE: ColumnRules = { naming: 'source', added: [] };

const NAMINGS: Record<Naming, (name: string) => string> = { source: (name) => name, snake_case: snakeCase };

/** Before a capital that follows a small letter or a digit, or that ends an acronym and starts a word, unlike `IDs`. */
const WORD_START = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})(?!\p{Lu}s(?!\p{Ll}))/gu;

/** A name that is in snake case already, or has no letter or digit, stays as it is. */
export function snakeCase(name: string): string {
  const words = name
    .replace(WORD_START, ' ')
    .toLowerCase()
    .split(/[^\p{L}\p{M}\p{N}_]+/u)
    .filter(Boolean);
  return words.join(' ').replace(/_? _?/g, '_') || name;
}

/** For an object with no `table`. */
export function tableName(object: string, naming: Naming): string {
  return targetName(NAMINGS[naming](object));
}

/** The tables that the object would have under another `naming`. */
export function tablesUnderOtherNaming({ metadata, origins, table }: CatalogObject): string[] {
  if (origins.settings.has('table')) return [];
  const tables = Object.values(NAMINGS).map((rule) => targetName(rule(metadata.name)));
  return tables.filter((other) => other !== table);
}

export function columnName(field: string, as: string | undefined, { naming, added }: ColumnRules): string {
  const name = targetName(as ?? NAMINGS[naming](field));
  return SYSTEM_COLUMNS.has(name) || added.includes(name) ? `${name}_` : name;
}

/** A disabled field's kept column gives way, so that its values never pass for those of another field. */
export function withDisabledAside(fields: CatalogField[]): CatalogField[] {
  if (fields.every(({ enabled }) => enabled)) return fields;
  const taken = new Set(fields.filter(({ enabled }) => enabled).map(({ column }) => column));
  return fields.map((field) => {
    if (field.enabled) return field;
    const column = freeColumn(field.column, taken);
    taken.add(column);
    return column === field.column ? field : { ...field, column };
  });
}

/** The first of `name`, `name_`, `name_2` and so on that is not taken. */
export function freeColumn(name: string, taken: ReadonlySet<string>): string {
  let free = name;
  for (let n = 1; taken.has(free); n++) {
    const ending = n === 1 ? '_' : `_${n}`;
    free = cutName(name, MAX_NAME_BYTES - ending.length) + ending;
  }
  return free;
}

export function columnFor({ fields }: Pick<CatalogObject, 'fields'>, field: string): string {
  return fields.find(({ metadata }) => metadata.name === field)?.column ?? sourceColumn(field);
}

export function disabledColumnsOf({ fields }: CatalogObject): string[] {
  return fields.filter(({ enabled }) => !enabled).map(({ column }) => column);
}

/** A field's column where neither `as` nor `naming` applies, as in a sandbox, which stands in for the source. */
export function sourceColumn(field: string): string {
  return columnName(field, undefined, AS_IN_SOURCE);
}

/** Likewise an object's table. */
export function sourceTable({ origins, metadata, table }: CatalogObject): string {
  return origins.settings.has('table') ? table : tableName(metadata.name, 'source');
}

/** The object with the columns that it would have with no `as` and no `naming`, in a table to which Tidemark adds nothing. */
export function withSourceNames(object: CatalogObject): CatalogObject {
  const fields = object.fields.map((field) => ({ ...field, column: sourceColumn(field.metadata.name) }));
  return { ...object, fields: withDisabledAside(fields) };
}
