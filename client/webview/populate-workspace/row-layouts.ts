/** How each setting that is a list or a map is laid out as rows of text cells, and read back. */
import type { Written } from '../../../server/src/protocol/workspace-form';

/** Cells that are not edited keep their value as written. */
export type Row = Record<string, Written | undefined>;

export interface Column {
  key: string;
  label: string;
  kind?: 'sql' | 'source' | 'side';
  example?: string;
  parse?: (text: string) => Written;
  print?: (value: Written) => string;
}

export interface RowLayout {
  noun: string;
  columns: Column[];
  rowsOf(value: Written | undefined): Row[];
  /** Leaves out the rows that are not filled in yet. */
  valueOf(rows: Row[]): Written;
}

export function itemsOf(value: Written | undefined): Written[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

function pairsOf(value: Written | undefined): [string, Written][] {
  return typeof value === 'object' && !Array.isArray(value) ? Object.entries(value) : [];
}

export function textOf(value: Written | undefined): string {
  if (typeof value !== 'object') return value ?? '';
  if (Array.isArray(value)) return value.map(textOf).join(', ');
  return pairsOf(value)
    .map(([key, inner]) => `${key} = ${textOf(inner)}`)
    .join('; ');
}

/** A comma in double quotes is part of a name. */
function parseNames(text: string): string[] {
  return (text.match(/(?:"[^"]*"|[^,])+/g) ?? []).map((name) => name.trim()).filter(Boolean);
}

function parseHint(text: string): Written {
  const parts = text.split(';').filter((part) => part.trim() !== '');
  const pairs = parts.flatMap((part): [string, string][] => {
    const [, name, value] = /^\s*([\w.]+)\s*=(.*)$/.exec(part) ?? [];
    return name === undefined || value === undefined ? [] : [[name, value.trim()]];
  });
  return pairs.length === parts.length ? Object.fromEntries(pairs) : text;
}

function parseMask(text: string): Written {
  const value = /^value\s*[=:]\s*(.*)$/s.exec(text)?.[1];
  return value === undefined ? text : { value };
}

function parseParameter(text: string): Written {
  if (!/^\[.*\]$/.test(text)) return text;
  return parseNames(text.slice(1, -1)).map((item) => item.replace(/^"(.*)"$/, '$1'));
}

function printParameter(value: Written): string {
  if (!Array.isArray(value)) return textOf(value);
  const items = value.map(textOf).map((item) => (/,|^\s|\s$|^$/.test(item) ? `"${item}"` : item));
  return `[${items.join(', ')}]`;
}

/** The map of the rows' `value` cells by their `key` cells. */
function mapOf(rows: Row[], key: string, value: string): Record<string, Written> {
  const map = new Map<string, Written>();
  for (const row of rows) {
    const [name, inner] = [textOf(row[key]), row[value]];
    if (name === '' || inner === undefined) continue;
    if (map.has(name)) throw new Error(`Two rows have the ${key} ${name}, so nothing was saved. Join them into one.`);
    map.set(name, inner);
  }
  return Object.fromEntries(map);
}

function groupsOf(rows: Row[], key: string): [string, Row[]][] {
  const names = [...new Set(rows.map((row) => textOf(row[key])))].filter(Boolean);
  return names.map((name) => [name, rows.filter((row) => row[key] === name)]);
}

function prescriptOf(rows: Row[]): Written {
  const general = rows.find(({ schema }) => schema === undefined);
  if (!general) return mapOf(rows, 'schema', 'sql');
  if (rows.length === 1) return textOf(general.sql);
  throw new Error(
    'Nothing was saved. A side takes one prescript for all schemas, or one for each schema that it names.',
  );
}

function listOfMaps(isFilled: (row: Row) => unknown): Pick<RowLayout, 'rowsOf' | 'valueOf'> {
  const given = (row: Row): Written =>
    Object.fromEntries(Object.entries(row).flatMap(([key, cell]) => (cell === undefined ? [] : [[key, cell]])));
  return {
    rowsOf: (value) => itemsOf(value).map((item) => Object.fromEntries(pairsOf(item))),
    valueOf: (rows) => rows.filter(isFilled).map(given),
  };
}

const TABLES: Column = { key: 'tables', label: 'Tables', example: 'orders, order_*', parse: parseNames };
const FILTER: Column = { key: 'filter', label: 'Filter', kind: 'sql', example: 'customer_id = $id' };

export const ROW_LAYOUTS: Record<string, RowLayout | undefined> = {
  schemas: {
    noun: 'Schema',
    columns: [
      { key: 'schema', label: 'Target schema' },
      { key: 'source', label: 'Source', kind: 'source' },
      { key: 'objects', label: 'Objects', example: 'Names or globs, or *', parse: parseNames },
    ],
    rowsOf: (value) =>
      pairsOf(value).flatMap(([schema, sources]) =>
        pairsOf(sources).map(([source, objects]) => ({ schema, source, objects })),
      ),
    valueOf(rows) {
      const filled = rows.filter(({ source, objects }) => source && objects);
      return Object.fromEntries(
        groupsOf(filled, 'schema').map(([name, its]) => [name, mapOf(its, 'source', 'objects')]),
      );
    },
  },
  globalFilter: {
    noun: 'Global Filter',
    columns: [FILTER],
    rowsOf: (value) => itemsOf(value).map((filter) => ({ filter })),
    valueOf(rows) {
      const filters = rows.flatMap(({ filter }) => filter ?? []);
      return filters.length === 1 ? textOf(filters[0]) : filters;
    },
  },
  tableFilters: {
    noun: 'Table Filter',
    columns: [
      FILTER,
      TABLES,
      { key: 'percent', label: 'Percent', example: 'All' },
      { key: 'limit', label: 'Limit', example: 'None' },
    ],
    ...listOfMaps((row) => row.filter ?? row.tables),
  },
  whole: {
    noun: 'Whole Table',
    columns: [{ key: 'table', label: 'Table', example: 'countries, or plan_*' }],
    rowsOf: (value) => itemsOf(value).map((table) => ({ table })),
    valueOf: (rows) => rows.flatMap(({ table }) => table ?? []),
  },
  masks: {
    noun: 'Mask',
    columns: [
      { key: 'field', label: 'Field', example: 'customers.email, or *.email' },
      { key: 'mask', label: 'Mask', example: 'email, name, scramble, permute, hash, value = x, …', parse: parseMask },
    ],
    rowsOf: (all) => pairsOf(all).map(([field, mask]) => ({ field, mask })),
    valueOf: (rows) => mapOf(rows, 'field', 'mask'),
  },
  parameters: {
    noun: 'Parameter',
    columns: [
      { key: 'name', label: 'Name', parse: (text) => text.replace(/^\$|\$$/g, '') },
      { key: 'value', label: 'Value', example: 'A value, or [1, 2, 3]', parse: parseParameter, print: printParameter },
    ],
    rowsOf: (all) => pairsOf(all).map(([name, value]) => ({ name, value })),
    valueOf: (rows) => mapOf(rows, 'name', 'value'),
  },
  hints: {
    noun: 'Hint',
    columns: [
      TABLES,
      { key: 'source', label: 'Source hint', example: 'enable_seqscan = off; …', parse: parseHint },
      { key: 'target', label: 'Target hint', example: 'work_mem = 256MB; …', parse: parseHint },
    ],
    ...listOfMaps((row) => row.tables ?? row.source ?? row.target),
  },
  prescripts: {
    noun: 'Prescript',
    columns: [
      { key: 'side', label: 'Side', kind: 'side' },
      { key: 'schema', label: 'Target schema', example: 'All' },
      { key: 'sql', label: 'SQL', kind: 'sql' },
    ],
    rowsOf: (value) =>
      pairsOf(value).flatMap(([side, script]): Row[] =>
        typeof script === 'string'
          ? [{ side, sql: script }]
          : pairsOf(script).map(([schema, sql]) => ({ side, schema, sql })),
      ),
    valueOf(rows) {
      const filled = rows.filter(({ sql }) => sql);
      return Object.fromEntries(groupsOf(filled, 'side').map(([side, its]) => [side, prescriptOf(its)]));
    },
  },
};
