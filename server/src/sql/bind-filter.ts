import { Failure } from '../protocol/failure';
import type { Filter, ParameterReference } from './filter';
import { fieldsIn, findField, foldName } from './find-field';
import { looseValueEdits } from './loose-values';
import { fillList, singleValue, type Binding, type Edit, type Value } from './parameter-values';
import { firstError } from './parse-filter';
import { quoteName, quoteText } from './quote';
import type { Token } from './token-patterns';
import { isToken, tokenizeIn, withoutComments } from './tokens';

/** The condition as it runs: in brackets, with its values as literals. `values` is keyed by lower-case name. */
export function bindFilter(filter: Filter, values: ReadonlyMap<string, Value>, fieldNames: string[]): string {
  const error = firstError(filter);
  if (error) throw new Failure(`The filter can't be used. ${error.message}`);
  const tokens = tokensOf(filter);
  const binding = bindingOf(withoutComments(tokens), filter.parameters, values);
  const edits =
    filter.dialect === 'postgres'
      ? [...fieldEdits(filter, fieldNames), ...valueEdits(binding)]
      : looseValueEdits(filter.dialect, binding);
  const endsInLineComment = tokens.at(-1)?.kind === 'comment' && !tokens.at(-1)?.text.startsWith('/*');
  return `(${applyEdits(filter.text, edits)}${endsInLineComment ? '\n' : ''})`;
}

/** The statements with their values as literals, which also stand where PostgreSQL takes no `$1`. */
export function bindScript(text: string, parameters: ParameterReference[], values: ReadonlyMap<string, Value>): string {
  const code = withoutComments(tokenizeIn('postgres', text, 'quotes'));
  return applyEdits(text, valueEdits(bindingOf(code, parameters, values)));
}

function bindingOf(code: Token[], parameters: ParameterReference[], values: ReadonlyMap<string, Value>): Binding {
  const tokenAt = new Map(code.map((token) => [token.start, token]));
  return { code, values: new Map(parameters.map((each) => [tokenAt.get(each.start), valueOf(each, values)])) };
}

/** The tokens as the parser read them: it alone knows whether a pair of `$tag$` was a string. */
function tokensOf(filter: Filter): Token[] {
  const tokens = tokenizeIn(filter.dialect, filter.text);
  const starts = tokens.filter(({ kind }) => kind === 'parameter').map(({ start }) => start);
  const same = starts.join() === filter.parameters.map(({ start }) => start).join();
  return same ? tokens : tokenizeIn(filter.dialect, filter.text, 'quotes');
}

function valueOf({ name }: ParameterReference, values: ReadonlyMap<string, Value>): Value {
  const value = values.get(name.toLowerCase());
  if (value === undefined) {
    throw new Failure(
      `The parameter $${name} has no value. Set it under "parameters" in the catalog, or give the run one.`,
      { detail: { code: 'missing-parameter', name } },
    );
  }
  if ([value].flat().some((text) => text.includes('\0'))) {
    throw new Failure(`The value of $${name} holds a NUL character, which SQL can't. Remove it.`);
  }
  return value;
}

function fieldEdits(filter: Filter, fieldNames: string[]): Edit[] {
  return fieldsIn(filter, fieldNames).flatMap((field) => {
    const name = findField(field, fieldNames);
    if (field.quoted || name === undefined || name === foldName(field.name)) return [];
    return { start: field.start, end: field.end, text: quoteName(name) };
  });
}

function valueEdits(binding: Binding): Edit[] {
  const { code, values } = binding;
  const edits: Edit[] = [];
  const done = new Set<Token>();
  for (const [index, token] of code.entries()) {
    if (isToken(token, 'in') && isToken(code[index + 1], '(')) edits.push(...listEdits(binding, index, done));
    const value = values.get(token);
    if (value === undefined || done.has(token)) continue;
    const isArray = isToken(code[index - 2], 'any', 'all', 'some') && isToken(code[index - 1], '(');
    const text = isArray && isToken(code[index + 1], ')') ? arrayText(value) : singleValue(token, value);
    edits.push({ ...token, text: quoteText(text) });
  }
  return edits;
}

function listEdits(binding: Binding, at: number, done: Set<Token>): Edit[] {
  const { edits, filled } = fillList(binding, at, done, quoteText);
  return filled ? edits : [...edits, ...emptyListEdits(binding.code, at)];
}

/**
 * SQL has no `in ()`, and `in (null)` would be wrong under NOT; an empty array is right for both. `operator(=)` binds
 * tighter than a comparison, as IN does and a bare `=` does not.
 */
function emptyListEdits(code: Token[], at: number): Edit[] {
  const negated = isToken(code[at - 1], 'not');
  const [first, bracket] = [code[negated ? at - 1 : at], code[at + 1]];
  if (!first || !bracket) return [];
  return [{ start: first.start, end: bracket.end, text: negated ? "operator(<>) all ('{}'" : "operator(=) any ('{}'" }];
}

/** A lone value is a list of one, unless it is an array's text already. */
function arrayText(value: Value): string {
  if (typeof value === 'string' && value.startsWith('{')) return value;
  const elements = [value].flat().map((text) => `"${text.replace(/["\\]/g, '\\$&')}"`);
  return `{${elements.join(',')}}`;
}

function applyEdits(text: string, edits: Edit[]): string {
  let result = '';
  let position = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    // After `u&` or a quote, a literal would join what stands before it.
    const gap = /[&'$]/.test(text.charAt(edit.start - 1)) ? ' ' : '';
    result += text.slice(position, edit.start) + gap + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}
