/** Writes parameters' values into a MySQL or SQLite condition. */
import type { LooseDialect } from './filter';
import { fillList, singleValue, type Binding, type Edit } from './parameter-values';
import { quoteTextIn } from './quote';
import type { Token } from './token-patterns';
import { isToken } from './tokens';

const NUMBER = /^-?(?:0|[1-9]\d{0,18})(?:\.\d+)?$/;
const EQUALITIES = ['=', '==', '<>', '!='];
const COMPARISONS = [...EQUALITIES, '<', '<=', '>', '>=', 'is', 'between'];
const AFTER_AN_OPERAND = [')', ',', 'and', 'or', 'then', 'else', 'end', 'when'];

export function looseValueEdits(dialect: LooseDialect, binding: Binding): Edit[] {
  const { code, values } = binding;
  const edits: Edit[] = [];
  const done = new Set<Token>();
  for (const [index, token] of code.entries()) {
    if (isToken(token, 'in') && isToken(code[index + 1], '(')) edits.push(...listEdits(dialect, binding, index, done));
    const value = values.get(token);
    if (value === undefined || done.has(token)) continue;
    const text = singleValue(token, value);
    if (dialect === 'sqlite' && NUMBER.test(text)) edits.push(...numberEdits(code, index, token, text));
    else edits.push({ ...token, text: quoteTextIn(dialect, text) });
  }
  return edits;
}

function listEdits(dialect: LooseDialect, binding: Binding, at: number, done: Set<Token>): Edit[] {
  const { code } = binding;
  const spell = (text: string): string =>
    dialect === 'sqlite' ? equalValues(text, followsField(code, at)) : quoteTextIn(dialect, text);
  const { edits, filled } = fillList(binding, at, done, spell);
  const bracket = code[at + 1];
  return filled || !bracket ? edits : [...edits, { ...bracket, text: '(select null from (select 1) as one where 0' }];
}

/**
 * SQLite converts between a number and its text only for a field with a declared type; elsewhere every number is less
 * than every text. A parameter has no type, so it is spelt to suit what it meets.
 */
function numberEdits(code: Token[], at: number, token: Token, text: string): Edit[] {
  const [before, after] = [code[at - 1], code[at + 1]];
  const put = (sql: string): Edit[] => [{ ...token, text: sql }];
  if (isToken(before, '||', 'like', 'glob') || isToken(after, '||')) return put(quoteTextIn('sqlite', text));
  if (before && isToken(before, ...EQUALITIES) && (!after || isToken(after, ...AFTER_AN_OPERAND))) {
    const operator = isToken(before, '=', '==') ? ' in ' : ' not in ';
    return [{ ...before, text: operator }, ...put(`(${equalValues(text, followsField(code, at - 1))})`)];
  }
  const operator = isToken(before, 'and') && isToken(code[at - 3], 'between') ? at - 3 : at - 1;
  const meetsField = isToken(code[operator], ...COMPARISONS)
    ? followsField(code, operator)
    : isToken(after, ...COMPARISONS) && isName(code[at + 2]) && !isToken(code[at + 3], '(');
  // A cast converts the other side too, which is right for an expression but would equate a text field's 007 with 7.
  if (!meetsField) return put(`cast('${text}' as numeric)`);
  return put(keepsItsText(text) ? `(${text})` : quoteTextIn('sqlite', text));
}

/** The members of a list that match a value, however it is stored. */
function equalValues(text: string, meetsField: boolean): string {
  const quoted = quoteTextIn('sqlite', text);
  return NUMBER.test(text) && (keepsItsText(text) || !meetsField) ? `${text}, ${quoted}` : quoted;
}

/** As a number, `1.10` would match a text field's `1.1`. */
function keepsItsText(number: string): boolean {
  if (!number.includes('.')) return BigInt.asIntN(64, BigInt(number)).toString() === number;
  return number.length <= 16 && !/\.\d+0$/.test(number);
}

/** Whether a lone field stands before the operator at this index. */
function followsField(code: Token[], operator: number): boolean {
  const at = operator - (isToken(code[operator - 1], 'not') ? 2 : 1);
  const before = code[at - 1];
  return isName(code[at]) && !isToken(code[at], 'end') && (before?.kind !== 'symbol' || isToken(before, '(', ',', '.'));
}

function isName(token: Token | undefined): boolean {
  return token?.kind === 'word' || token?.kind === 'quotedName';
}
