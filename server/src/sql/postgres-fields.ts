/** Reads the fields that a condition names out of PostgreSQL's parse tree. */
import type { ColumnRef } from 'libpg-query';
import { MAX_DEPTH, type FieldReference } from './filter';
import { foldName } from './find-field';
import type { Token } from './token-patterns';

export const SYSTEM_COLUMNS = new Set(['tableoid', 'xmin', 'cmin', 'xmax', 'cmax', 'ctid']);

/** The column references outside subqueries; undefined for a tree that is too deep. Iterative, so any tree is safe. */
export function outerColumns(tree: object): ColumnRef[] | undefined {
  const columns: ColumnRef[] = [];
  const waiting = [{ node: tree, depth: 0, inSubquery: false }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { node, depth, inSubquery } = next;
    if (depth > MAX_DEPTH) return undefined;
    for (const [key, child] of Object.entries(node) as [string, unknown][]) {
      if (typeof child !== 'object' || child === null) continue;
      if (key === 'ColumnRef' && !inSubquery) columns.push(child);
      const isNodeType = /^[A-Z]/.test(key);
      waiting.push({ node: child, depth: depth + Number(isNodeType), inSubquery: inSubquery || key === 'subselect' });
    }
  }
  return columns;
}

/** The field that a reference ends in, given the index of its first token: `status` of `public.orders.status`. */
export function fieldOf(column: ColumnRef, code: Token[], first: number): FieldReference | undefined {
  const dots = (column.fields?.length ?? 1) - 1;
  const token = code[first + 2 * dots];
  return token && fieldNamedBy(token);
}

function fieldNamedBy(token: Token): FieldReference | undefined {
  const { start, end, text } = token;
  const quoted = text.startsWith('"');
  if (!quoted && token.kind !== 'word') return undefined;
  const name = quoted ? text.slice(1, -1).replaceAll('""', '"') : text;
  return { name, quoted, start, end, ...(SYSTEM_COLUMNS.has(quoted ? name : foldName(name)) && { system: true }) };
}
