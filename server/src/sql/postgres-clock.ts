/**
 * PostgreSQL reads the clock when it converts a text such as `now` or `today` to a time. A filter can build that text, or
 * find it in a row, so every conversion counts whose input may be any text but a constant.
 */
import type { Node } from 'libpg-query';
import type { Dialect } from './filter';
import { postgresConditionTree } from './postgres-filter';
import { RELATIVE_TIME } from './row-filter';

/** Any other type may be a domain, a range or a row with a time in it. */
const TIMELESS =
  /^(bool|int[248]|float[48]|numeric|money|text|citext|varchar|bpchar|char|name|bytea|uuid|jsonb?|jsonpath|xml|bit|varbit|inet|cidr|macaddr8?|interval|ts(vector|query)|(int[48]|num)(multi)?range)$/;
const TIME = /^(date|time|timetz|timestamp|timestamptz)$/;
const GIVES_TIME = /^(date_trunc|timezone)$/;

/** Each field's name, and its built-in type as `format_type` spells it. */
type Types = ReadonlyMap<string, string>;

/** `condition` has its values bound. */
export function mayConvertToClock(dialect: Dialect, condition: string, types: Types): boolean {
  if (dialect !== 'postgres') return false;
  const isSafe = (input: Node | undefined): boolean =>
    input !== undefined &&
    ('A_Const' in input ||
      ('A_ArrayExpr' in input && (input.A_ArrayExpr.elements ?? []).every(isSafe)) ||
      isTime(input, types));
  return nodesOf(postgresConditionTree(condition)).some((node) => {
    // The text of an array, a range or a row can have quotes and backslashes within a word.
    if ('A_Const' in node)
      return RELATIVE_TIME.test(node.A_Const.sval?.sval?.replace(/["\\]/g, '').toLowerCase() ?? '');
    if ('FuncCall' in node) return TIME.test(lastName(node.FuncCall.funcname)) && !isSafe(node.FuncCall.args?.[0]);
    // `(note).date` is `date(note)`.
    if ('A_Indirection' in node) return (node.A_Indirection.indirection ?? []).some((it) => TIME.test(lastName([it])));
    if (!('TypeCast' in node)) return false;
    const type = lastName(node.TypeCast.typeName?.names);
    // A time of day gets the offset that its zone has today.
    return type === 'timetz' || (!TIMELESS.test(type) && !isSafe(node.TypeCast.arg));
  });
}

/** Whether the value is surely a time already. */
function isTime(node: Node | undefined, types: Types): boolean {
  const any = (nodes: (Node | undefined)[] = []): boolean => nodes.some((it) => isTime(it, types));
  if (!node) return false;
  if ('ColumnRef' in node) return /^(date|time)/.test(types.get(lastName(node.ColumnRef.fields)) ?? '');
  if ('TypeCast' in node) return TIME.test(lastName(node.TypeCast.typeName?.names));
  if ('FuncCall' in node) return [TIME, GIVES_TIME].some((names) => names.test(lastName(node.FuncCall.funcname)));
  if ('A_Expr' in node) {
    const { kind, name, lexpr, rexpr } = node.A_Expr;
    return (kind === 'AEXPR_NULLIF' || /^[+-]$/.test(lastName(name))) && any([lexpr, rexpr]);
  }
  if ('CoalesceExpr' in node) return any(node.CoalesceExpr.args);
  if ('MinMaxExpr' in node) return any(node.MinMaxExpr.args);
  if ('CaseWhen' in node) return any([node.CaseWhen.result]);
  return 'CaseExpr' in node && any([...(node.CaseExpr.args ?? []), node.CaseExpr.defresult]);
}

function lastName(names: Node[] | undefined): string {
  const last = names?.at(-1);
  return (last && 'String' in last && last.String.sval) || '';
}

function nodesOf(tree: object): Node[] {
  const nodes = [tree];
  for (const node of nodes) {
    for (const child of Object.values(node) as unknown[]) if (typeof child === 'object' && child) nodes.push(child);
  }
  return nodes as Node[];
}
