/** What a connection's text shows before its variables have values. */
import { replaceVariables, variableProblem } from '../../common/variables';
import type { Connector } from '../../db/common/connector';
import { POSTGRES_URL } from '../../db/common/libpq-keywords';
import type { SourceKind } from '../../db/common/metadata';
import { HIDDEN, passwordSpans } from '../../db/common/server-url';
import { CONNECTORS } from '../../db/registry';
import { Failure } from '../../protocol/failure';
import type { Span } from '../../sql/filter';

/** Undefined when a variable hides the kind, or it is unknown. */
export function connectionKind(text: string): SourceKind | undefined {
  return findConnector(text)?.kind;
}

/** The kind of a connection that is known not to be writable. */
export function unwritableKind(text: string): SourceKind | undefined {
  const connector = findConnector(text);
  return connector?.capabilities.writable ? undefined : connector?.kind;
}

/** Never quotes a password. */
export function connectionProblem(text: string): string | undefined {
  const problem = text.includes(HIDDEN) ? 'The text holds a NUL character. Remove it.' : variableProblem(text);
  if (problem) return problem;
  const hidden = hideVariables(text);
  if (!findConnector(hidden) && hidden.split(':', 1).join().includes(HIDDEN)) return undefined;
  return problemOf(() => connectorFor(hidden).check(hidden));
}

/** Of where `publish` is to write. A path has none. Never quotes a secret. */
export function destinationProblem(text: string): string | undefined {
  const destination = findConnector(text)?.destination;
  if (destination) return variableProblem(text) ?? problemOf(() => destination.check(hideVariables(text)));
  const scheme = /^[a-z][a-z\d+]+:\/\//i.exec(text)?.[0];
  const known = CONNECTORS.flatMap((connector) => (connector.destination ? connector.prefixes : []));
  return scheme && `Tidemark can't publish to ${scheme}. Give a file's path, or an address in ${known.join(' or ')}.`;
}

function problemOf(check: () => void): string | undefined {
  try {
    check();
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
  const connector = findConnector(text);
  if (!shown.includes('://') || (connector && !connector.url)) return undefined;
  return passwordSpans(shown, connector?.url ?? POSTGRES_URL).find(({ start, end }) => {
    const written = hidden.slice(start, end);
    return end > start && (!written.includes(HIDDEN) || written !== shown.slice(start, end));
  });
}

export function connectorFor(text: string): Connector {
  const scheme = findConnector(text);
  if (scheme) return scheme;
  // Without the slashes, the word before a colon may be part of a login.
  const written = /^[a-z][a-z\d+]*:\/\//i.exec(text)?.[0];
  const cause = written ? `Tidemark can't connect to ${written}.` : 'This is no connection that Tidemark knows.';
  throw new Failure(`${cause} Write ${CONNECTORS.map(({ example }) => example).join(' or ')}.`);
}

export function findConnector(text: string): Connector | undefined {
  const lowered = text.toLowerCase();
  return CONNECTORS.find(({ prefixes }) => prefixes.some((prefix) => lowered.startsWith(prefix)));
}

/** Keeps every offset. */
function hideVariables(text: string): string {
  return replaceVariables(text, ({ written }) => HIDDEN.repeat(written.length));
}

/** Hides all of each variable but its default, and keeps every offset. */
function showDefaults(text: string): string {
  return replaceVariables(text, ({ written, fallback = '' }) => (fallback + HIDDEN).padStart(written.length, HIDDEN));
}
