/**
 * A server's URL in libpq's syntax, which `URL` can't read: several hosts, no host, `#` as a plain character. A password
 * that lacks its escapes can land in any part, so no message here quotes a part unless it can't be one.
 */
import { resolve } from 'node:path';
import { Failure } from '../../protocol/failure';
import type { Span } from '../../sql/filter';

/** Brackets a variable's stand-in, so that the URL is split before any value can disturb it. */
export const HIDDEN = '\0';

export type Keywords = Record<string, string>;

/** What one kind of server takes after the `?`. */
export interface UrlSyntax {
  keywords: ReadonlySet<string>;
  /** A few of the keywords, for a message. */
  examples: string;
  /** Whole `keyword=value` pairs that stand for others. */
  shorthands: ReadonlyMap<string, Keywords>;
}

export const ESCAPE_ADVICE =
  'If the password has special characters, put it in a variable, as in user:${PASSWORD}@host, or percent-encode them.';

/** `reveal` puts the variables' values back into a part. Empty parts are left out. */
export function parseServerUrl(url: string, syntax: UrlSyntax, reveal: (part: string) => string): Keywords {
  const { userInfo, hostStart } = splitUserInfo(url, syntax);
  const [address, query] = splitAt(url.slice(hostStart), '?');
  const [hosts, dbname] = splitAt(address, '/');
  if (dbname.includes('@')) throw new Failure(`The URL has an "@" after a "/"; write it as %40. ${ESCAPE_ADVICE}`);
  const [user, password] = splitAt(userInfo, ':');
  const read = (part: string): string => reveal(decode(part));
  // Taken for the user, the password would be shown wherever the connection is named.
  if (!userInfo.includes(':') && reveal(user).includes(':')) {
    throw new Failure(
      'The variable for the user holds a ":". Give the password its own, as in ${USER}:${PASSWORD}@host.',
    );
  }
  const keywords = {
    ...parseHosts(hosts, reveal),
    user: read(user),
    password: read(password),
    dbname: read(dbname),
    ...parseQuery(query, syntax, read),
  };
  return Object.fromEntries(Object.entries(keywords).filter(([, value]) => value !== ''));
}

/** Where a URL has a password, also one that breaks the URL. */
export function passwordSpans(url: string, syntax: UrlSyntax): Span[] {
  const { start, userInfo, hostStart } = splitUserInfo(url, syntax);
  const address = url.slice(0, queryStart(url, syntax));
  const end = Math.max(hostStart - 1, address.lastIndexOf('@'));
  const colon = url.indexOf(':', start);
  const inAddress = colon >= 0 && colon < end && (userInfo === '' || userInfo.includes(':'));
  const inQuery = [...url.matchAll(/(?<=[?&](?:(?:ssl)?password|secret_access_key|session_token)=)[^&]+/g)].map(
    ({ 0: value, index }) => ({
      start: index,
      end: index + value.length,
    }),
  );
  return [...(inAddress ? [{ start: colon + 1, end }] : []), ...inQuery];
}

export function isPort(text: string): boolean {
  return text === '' || (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65535);
}

/** The first `?` that a keyword follows; any other may belong to a password. */
function queryStart(url: string, syntax: UrlSyntax): number {
  return [...url.matchAll(/\?(\w+)=/g)].find((match) => syntax.keywords.has(match[1] ?? ''))?.index ?? url.length;
}

function splitUserInfo(url: string, syntax: UrlSyntax): { start: number; userInfo: string; hostStart: number } {
  const start = url.indexOf('://') + '://'.length;
  const [authority] = splitAt(url.slice(start, queryStart(url, syntax)), '/');
  const at = authority.lastIndexOf('@');
  return { start, userInfo: authority.slice(0, Math.max(at, 0)), hostStart: start + at + 1 };
}

function parseHosts(text: string, reveal: (part: string) => string): Keywords {
  // A variable here may hold `host:port`, or several hosts.
  const addresses = reveal(text).split(',').map(parseAddress);
  const list = (parts: string[]): string => (parts.some((part) => part !== '') ? parts.join(',') : '');
  return { host: list(addresses.map(([host]) => host)), port: list(addresses.map(([, port]) => port)) };
}

function parseAddress(address: string): [host: string, port: string] {
  const match = /^\[([^\]]+)\](?::(.*))?$/.exec(address) ?? /^([^:[\]]*)(?::([^:]*))?$/.exec(address);
  const host = decode(match?.[1] ?? '');
  if (!match || (!host.startsWith('/') && /[@/?#\s]/.test(host))) {
    throw new Failure(`The host is malformed. Write host, host:port or [IPv6 address]:port. ${ESCAPE_ADVICE}`);
  }
  return [host, match[2] ?? ''];
}

function parseQuery(query: string, syntax: UrlSyntax, read: (part: string) => string): Keywords {
  const keywords: Keywords = {};
  let mayBePassword = query.includes('@');
  for (const pair of query.split('&').filter((each) => each !== '')) {
    const [written, value] = splitAt(pair, '=');
    const keyword = read(written);
    if (syntax.shorthands.has(pair)) Object.assign(keywords, syntax.shorthands.get(pair));
    else if (syntax.keywords.has(keyword) && pair.includes('=')) keywords[keyword] = read(value);
    else if (!keyword.includes(HIDDEN))
      throw unknownKeyword(mayBePassword || !/^\w+=/.test(pair) ? undefined : keyword, syntax);
    mayBePassword ||= /(?:password|secret_access_key|session_token)$/.test(keyword);
  }
  return keywords;
}

function unknownKeyword(keyword: string | undefined, syntax: UrlSyntax): Failure {
  const known = `Remove it, or write keyword=value with a keyword such as ${syntax.examples}.`;
  return new Failure(
    keyword === undefined
      ? `The URL has a setting after "?" that Tidemark does not know. ${known} ${ESCAPE_ADVICE}`
      : `The URL has the keyword "${keyword}", which Tidemark does not know. ${known}`,
  );
}

function decode(part: string): string {
  try {
    if (!part.includes('%00')) return decodeURIComponent(part);
  } catch {
    // Reported below, without the text that the error might quote.
  }
  throw new Failure(`The URL has a "%" that starts no valid escape; write it as %25. ${ESCAPE_ADVICE}`);
}

function splitAt(text: string, separator: string): [before: string, after: string] {
  const index = text.indexOf(separator);
  return index < 0 ? [text, ''] : [text.slice(0, index), text.slice(index + 1)];
}

const FILE_KEYWORDS = [
  'sslrootcert',
  'sslcert',
  'sslkey',
  'sslcrl',
  'sslcrldir',
  'passfile',
  'socket',
  'server_public_key',
];

export function withAbsolutePaths(keywords: Keywords, folder: string): Keywords {
  const isFile = (keyword: string, value: string): boolean =>
    FILE_KEYWORDS.includes(keyword) && !(keyword === 'sslrootcert' && value === 'system');
  return Object.fromEntries(
    Object.entries(keywords).map(([keyword, value]) => [
      keyword,
      isFile(keyword, value) ? resolve(folder, value) : value,
    ]),
  );
}

export function describeAddress(host: string, port: string | undefined): string {
  const shown = /[:/]/.test(host) ? `[${host}]` : host;
  return port ? `${shown}:${port}` : shown;
}
