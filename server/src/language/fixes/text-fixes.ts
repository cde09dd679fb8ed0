/** Fixes to how a key or value is written. */
import { Lexer } from 'yaml';
import { filterCut } from '../../catalog/checks/filter-cut';
import { keyName } from '../../catalog/checks/unknown-key';
import { cachedFilter } from '../../catalog/sources/filter-cache';
import { placeInScalar } from '../../catalog/yaml/scalar-place';
import type { ScalarNode } from '../../catalog/yaml/tree';
import type { Fix, FixContext } from './fix';
import { quoted, replaceText } from './replace-text';

export function quoteCutFilter({ marked }: FixContext): Fix[] {
  if (!marked) return [];
  const { file, start, end, text } = marked.node;
  const whole = uncut(marked.node).text;
  const edit = { file, start, end: end + whole.length - text.length, text: quoted(whole) };
  return [{ title: 'Put the whole filter in quotes', preferred: true, edits: [edit] }];
}

/** Takes back one `#` at a time, so that a real comment after the filter stays one. */
function uncut(cut: ScalarNode): ScalarNode {
  let node = cut;
  while (node.trailer !== undefined && filterCut(node)) {
    const [, piece = node.trailer, trailer] = /^(\s+#.*?)(\s+#.*)$/.exec(node.trailer) ?? [];
    node = { ...node, text: node.text + piece.trimEnd(), trailer };
  }
  return node;
}

export function usePasswordVariable({ marked, facts: { name, span } }: FixContext): Fix[] {
  if (!marked || !span || name === undefined) return [];
  // A variable's default is the password: the variable stays, and the default goes.
  const own = /^\$\{(\w+):-[^}]*\}$/.exec(marked.node.text.slice(span.start, span.end))?.[1];
  const variable = `\${${own ?? name}}`;
  const edit = replaceText(marked, variable, span);
  return [{ title: `Replace the password with ${variable}, to be set in .env or as a secret`, edits: [edit] }];
}

export function spaceAfterColon({ marked, facts }: FixContext): Fix[] {
  if (marked?.node.style !== 'plain' || marked.entry.value.kind !== 'null') return [];
  const { file, start, text } = marked.node;
  const name = keyName(text);
  if (name === text || !facts.choices?.includes(name)) return [];
  const at = start + name.length + 1;
  return [{ title: 'Put a space after the colon', preferred: true, edits: [{ file, start: at, end: at, text: ' ' }] }];
}

export function unquoteParameter({ marked, facts: { span } }: FixContext): Fix[] {
  if (!marked || !span) return [];
  const { text } = marked.node;
  const [before, parameter, after] = [
    text.slice(0, span.start),
    text.slice(span.start, span.end),
    text.slice(span.end),
  ];
  if (!before.endsWith("'") || !after.startsWith("'")) return [];
  if (!improves(text, before.slice(0, -1) + parameter + after.slice(1))) return [];
  const edit = replaceText(marked, parameter, { start: span.start - 1, end: span.end + 1 });
  return [{ title: `Remove the quotes around ${parameter}`, preferred: true, edits: [edit] }];
}

/** The `where` and the `;` that come along when a condition is copied from a query. */
export function trimStatement({ marked }: FixContext): Fix[] {
  if (!marked) return [];
  const { node } = marked;
  const semicolon = /;\s*$/.exec(node.text);
  if (semicolon && improves(node.text, node.text.slice(0, semicolon.index))) {
    const place = placeInScalar(node, { start: semicolon.index, end: semicolon.index + 1 });
    return [{ title: 'Remove the semicolon', preferred: true, edits: [{ ...place, text: '' }] }];
  }
  const [lead, first = ''] = /^where\s+(\S)/iu.exec(node.text) ?? [];
  if (!lead || !improves(node.text, first + node.text.slice(lead.length))) return [];
  const edit = replaceText(marked, first, { start: 0, end: lead.length });
  return [{ title: 'Remove the leading "where"', preferred: true, edits: [edit] }];
}

function improves(filter: string, fixed: string): boolean {
  return cachedFilter(fixed).problems.length < cachedFilter(filter).problems.length;
}

/** A path can't say which of two equal keys is meant, so this one goes by its place. Comments among its lines stay. */
export function removeDuplicate({ marked, text }: FixContext): Fix[] {
  if (!marked || marked.entry.mergedAt) return [];
  const { key, value, alias } = marked.entry;
  const written = text.slice(key.start, Math.max((alias ?? value).end, key.end)).trimEnd();
  if (/\s&\S/.test(written)) return [];
  const end = key.start + written.length;
  const indent = text.slice(text.lastIndexOf('\n', key.start) + 1, key.start);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const comments = commentsIn(written).map((comment) => indent + comment + newline);
  const [rest = '', lineEnd] = (marked.flow ? /^[ \t]*,?[ \t]*/ : /^[ \t]*(\r?\n|$)?/).exec(text.slice(end)) ?? [];
  if (marked.flow && comments.length > 0) return [];
  const start = marked.flow ? key.start : key.start - indent.length;
  const kept = marked.flow ? '' : comments.join('') + (lineEnd === undefined ? indent : '');
  return [{ title: `Remove this ${key.text}`, edits: [{ file: key.file, start, end: end + rest.length, text: kept }] }];
}

function commentsIn(yaml: string): string[] {
  return [...new Lexer().lex(yaml)].filter((token) => token.startsWith('#'));
}
