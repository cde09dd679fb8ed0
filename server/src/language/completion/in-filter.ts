import { cachedFilter, dialectOf } from '../../catalog/sources/filter-cache';
import { placeInScalar } from '../../catalog/yaml/scalar-place';
import type { Dialect, Span } from '../../sql/filter';
import { quoteName, quoteNameIn } from '../../sql/quote';
import { tokenizeIn } from '../../sql/tokens';
import type { Knowledge } from '../knowledge';
import { scalarText, textInside } from '../scalar-text';
import { kindAt } from '../source-kind';
import { fieldCandidates, parameterCandidates } from './candidates';
import type { Offer } from './offer';
import { MARKER, type Probe } from './probe';
import { sqlNames } from './sql-names';

/** Completes a name or a parameter in SQL, and nothing in its strings and comments. */
export function offerInFilter(knowledge: Knowledge, probe: Probe): Offer | undefined {
  const { node, site } = probe;
  const dialect = dialectOf(kindAt(knowledge, site));
  const token = tokenizeIn(dialect, node.text).find(({ text }) => text.includes(MARKER));
  if (token?.kind !== 'word' && token?.kind !== 'quotedName' && token?.kind !== 'parameter') return undefined;
  const quoted = token.kind === 'quotedName';
  const typed = token.text.slice(0, token.text.indexOf(MARKER));
  // A quote left open would swallow the rest of the filter.
  const end = quoted && !/["`\]]$/.test(token.text) ? token.start + typed.length + MARKER.length : token.end;
  const span = probe.unpatched(placeInScalar(node, { start: token.start, end }));
  const names = token.kind === 'parameter' ? { candidates: [], isValue: true } : sqlNames(knowledge, probe);
  const fields = names?.candidates ?? fieldCandidates(knowledge, site);
  const quote = (name: string): string =>
    dialect === 'mysql' || token.text.startsWith('`') ? quoteNameIn(dialect, name) : quoteName(name);
  return {
    candidates: quoted || names?.isValue === false ? fields : [...fields, ...parameterCandidates(knowledge, site)],
    typed: typed.replace(/^["`[]/, ''),
    spell: ({ label, kind }) => {
      const sql = kind !== 'parameter' && (quoted || !isBareName(label, dialect)) ? quote(label) : label;
      if (needsYamlQuotes(probe, span, sql)) return requoted(probe, span, sql, label);
      const filterText = quoted ? textInside(sql, node.style) : label;
      return { edit: { ...span, text: textInside(sql, node.style) }, filterText };
    },
  };
}

/** The grammar knows which words, such as `order` and `user`, mean something else without quotes. */
function isBareName(name: string, dialect: Dialect): boolean {
  const plain = dialect === 'postgres' ? /^[\p{Ll}_][\p{Ll}\d_]*$/u : /^[\p{L}_][\p{L}\d_]*$/u;
  return plain.test(name) && cachedFilter(`${name} = 1`, dialect).fields[0]?.name === name;
}

function needsYamlQuotes({ node, site }: Probe, span: Span, sql: string): boolean {
  if (node.style !== 'plain' || !/^["`]/.test(sql)) return false;
  const inFlow = [site.holder.node, site.entry.value].some((it) => 'flow' in it && it.flow);
  return span.start === node.start || /:\s|\s#/.test(sql) || (inFlow && /[,[\]{}]/.test(sql));
}

/** Replaces the whole of a plain value with a quoted one. An editor allows that within one line only. */
function requoted(probe: Probe, span: Span, sql: string, label: string): ReturnType<Offer['spell']> {
  if (/[\r\n]/.test(probe.node.source)) return undefined;
  const whole = probe.unpatched(probe.node);
  const before = probe.text.slice(whole.start, span.start);
  const text = scalarText(before + sql + probe.text.slice(span.end, whole.end), 'single');
  return { edit: { ...whole, text }, filterText: before + (/["`]/.test(probe.text.charAt(span.start)) ? sql : label) };
}
