/** What a connection's text shows before its variables have values. */
import { Failure } from '../protocol/failure';
import type { Span } from '../sql/filter';
import type { SourceKind } from './metadata';
import { checkMysqlKeywords, MYSQL_URL } from './mysql-url';
import { checkKeywords, POSTGRES_URL } from './postgres-url';
import { HIDDEN, parseServerUrl, passwordSpans } from './server-url';
import { replaceVariables, variableProblem } from './variables';

interface Scheme {
  kind: SourceKind;
  prefixes: string[];
  example: string;
  /** Throws a `Failure` for a text that no values could mend. */
  check(text: string): void;
}

const SCHEMES: Scheme[] = [
  {
    kind: 'postgres',
    prefixes: ['postgres://', 'postgresql://'],
    example: 'postgres://user:${PASSWORD}@host/database',
    check: (text) => checkKeywords(parseServerUrl(text, POSTGRES_URL, (part) => part)),
  },
  {
    kind: 'mysql',
    prefixes: ['mysql://', 'mariadb://'],
    example: 'mysql://user:${PASSWORD}@host/database',
    check: (text) => checkMysqlKeywords(parseServerUrl(text, MYSQL_URL, (part) => part)),
  },
  { kind: 'sqlite', prefixes: ['sqlite:'], example: 'sqlite:FILE', check: writtenPath },
  { kind: 'csv', prefixes: ['csv:'], example: 'csv:FOLDER', check: writtenPath },
  { kind: 'embedded', prefixes: ['embedded:'], example: 'embedded:NAME', check: embeddedName },
];

/** Undefined when a variable hides the kind, or it is unknown. */
export function connectionKind(text: string): SourceKind | undefined {
  return findScheme(text)?.kind;
}

/** The kind of a connection that is known not to be PostgreSQL or embedded, and so can't be written to. */
export function unwritableKind(text: string): SourceKind | undefined {
  const kind = connectionKind(text);
  return kind === 'postgres' || kind === 'embedded' ? undefined : kind;
}

/** Never quotes a password. */
export function connectionProblem(text: string): string | undefined {
  const problem = text.includes(HIDDEN) ? 'The text holds a NUL character. Remove it.' : variableProblem(text);
  if (problem) return problem;
  const hidden = hideVariables(text);
  if (!findScheme(hidden) && hidden.split(':', 1).join().includes(HIDDEN)) return undefined;
  try {
    schemeOf(hidden).check(hidden);
    return undefined;
  } catch (error) {
    if (error instanceof Failure) return error.message;
    throw error;
  }
}

/** A password that is written out, in the URL or as a variable's default. */
export function plainPasswordSpan(text: string): Span | undefined {
  const hidden = hideVariables(text);
  const shown = showDefaults(text);
  const kind = connectionKind(text);
  if (!shown.includes('://') || kind === 'sqlite' || kind === 'csv') return undefined;
  return passwordSpans(shown, kind === 'mysql' ? MYSQL_URL : POSTGRES_URL).find(({ start, end }) => {
    const written = hidden.slice(start, end);
    return end > start && (!written.includes(HIDDEN) || written !== shown.slice(start, end));
  });
}

export function schemeOf(text: string): Scheme {
  const scheme = findScheme(text);
  if (scheme) return scheme;
  // Without the slashes, the word before a colon may be part of a login.
  const written = /^[a-z][a-z\d+]*:\/\//i.exec(text)?.[0];
  const cause = written ? `Tidemark can't connect to ${written}.` : 'This is no connection that Tidemark knows.';
  throw new Failure(`${cause} Write ${SCHEMES.map(({ example }) => example).join(' or ')}.`);
}

/** The name in `embedded:NAME`. It becomes one folder's name, on any system. */
export function embeddedName(text: string): string {
  const name = text.slice(text.indexOf(':') + 1);
  if (/^[\p{L}\p{N}_](?:[\p{L}\p{N}_.-]*[\p{L}\p{N}_-])?$/u.test(name.replaceAll(HIDDEN, '_'))) return name;
  throw new Failure('An embedded database needs a name of letters, digits, "_" and "-", as in embedded:scratch.');
}

/** The path in `sqlite:PATH` or `csv:PATH`. It is not a URL, so nothing in it is escaped. */
export function writtenPath(text: string): string {
  // `sqlite:///C:/data` and `sqlite://data` are what other tools have people write.
  const path = text
    .slice(text.indexOf(':') + 1)
    .trim()
    .replace(/^\/\/(?:\/(?=[a-z]:))?/i, '');
  if (path !== '') return path;
  throw new Failure('The path is missing. Write it after the colon, as in sqlite:data/shop.db or csv:data.');
}

function findScheme(text: string): Scheme | undefined {
  const lowered = text.toLowerCase();
  return SCHEMES.find(({ prefixes }) => prefixes.some((prefix) => lowered.startsWith(prefix)));
}

/** Keeps every offset. */
function hideVariables(text: string): string {
  return replaceVariables(text, ({ written }) => HIDDEN.repeat(written.length));
}

/** Hides all of each variable but its default, and keeps every offset. */
function showDefaults(text: string): string {
  return replaceVariables(text, ({ written, fallback = '' }) => (fallback + HIDDEN).padStart(written.length, HIDDEN));
}
