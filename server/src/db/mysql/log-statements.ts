/** What a statement that the log has as text can have done to rows. In doubt, it changed them. */

export type Effect =
  | { kind: 'none' }
  | { kind: 'xa'; xid: string; commits: boolean }
  /** By way of triggers, views and functions, it can have written to any table. */
  | { kind: 'any' }
  /** It affects only tables that it names, or the whole of a database. */
  | { kind: 'named'; verb: string; reaches(database: string, table: string): boolean };

const COMMENT = String.raw`/\*(?!M?!)[^]*?\*/|(?:--\s|#)[^\n]*`;
const QUOTED = String.raw`'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*"|\x60[^\x60]*\x60`;
const NOISE = new RegExp(String.raw`(${QUOTED})|${COMMENT}|/\*M?!\d*|\*/`, 'g');
/** How much of a statement is enough to tell its kind. */
const HEAD_CHARACTERS = 20_000;

const MARKS = /^(begin|commit|rollback|savepoint|release|xa (start|begin|end|prepare))\b/;
const UPKEEP = /^(grant|revoke|flush|analyze|optimize|install|uninstall|set (password|default role)|rename user)\b/;
const NOT_TABLES =
  /^(create|alter|drop) (or replace )?((algorithm|definer) ?= ?\S+ |sql security \w+ |aggregate |unique |fulltext |spatial )*(user|role|view|trigger|procedure|function|event|package|server|sequence|index|temporary)\b/;
const ON_DATABASE = /^(drop|create or replace) (database|schema)\b/;
const ON_TABLES = /^(truncate|repair|(alter|rename|drop|create)(?= (or replace |online |ignore )*tables?\b))/;

/** `current` is the session's database. */
export function effectOf(sql: string, current: string): Effect {
  const head = sql
    .slice(0, HEAD_CHARACTERS)
    .replace(NOISE, (_, quoted?: string) => (quoted ? quoted.replace(/\s/g, '_') : ' '))
    .replace(/\s+/g, ' ')
    .trim()
    .toLowerCase()
    .replace(/^set statement .*? for /, '');
  const xid = /^xa (?:commit|rollback) (x'\w*',x'\w*',-?\d+)/.exec(head)?.[1];
  if (xid) return { kind: 'xa', xid, commits: head.startsWith('xa commit') };
  if (MARKS.test(head) || UPKEEP.test(head)) return { kind: 'none' };
  if (ON_DATABASE.test(head)) return { kind: 'named', verb: 'DROP DATABASE', reaches: (name) => mentions(sql, name) };
  const isCreate = head.startsWith('create');
  const fills = isCreate && /\bselect\b/.test(head.replace(new RegExp(QUOTED, 'g'), ''));
  if (NOT_TABLES.test(head) && !(fills && /^create (or replace )?temporary/.test(head))) return { kind: 'none' };
  if (/^(create|alter) (database|schema)\b/.test(head)) return { kind: 'none' };
  const verb = ON_TABLES.exec(head)?.[0];
  if (!verb || fills) return { kind: 'any' };
  // What follows the name of a new table only refers to others.
  const text = isCreate ? (/^(?:`[^`]*`|"[^"]*"|(?! like )[^(])*/.exec(head)?.[0] ?? head) : sql;
  const spelt = (name: string): string => (isCreate ? name.replace(/\s/g, '_') : name);
  return {
    kind: 'named',
    verb: verb.toUpperCase(),
    reaches: (database, table) =>
      mentions(text, spelt(table)) &&
      (current.toLowerCase() === database.toLowerCase() || mentions(text, spelt(database))),
  };
}

function mentions(sql: string, name: string): boolean {
  // The statement is in its session's character set, in which such a name can't be recognised.
  if (/[^ -~]/.test(name) && /[^\s -~]/.test(sql)) return true;
  const pattern = name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replace(/[`"]/g, '$&{1,2}');
  return new RegExp(`(?<![a-z_$])${pattern}(?![\\w$])`, 'i').test(sql);
}

/** As the server spells it in the log. */
export function xidOf(format: number, global: Buffer, branch: Buffer): string {
  return `x'${global.toString('hex')}',x'${branch.toString('hex')}',${format}`;
}
