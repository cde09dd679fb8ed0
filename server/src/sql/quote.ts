/** Quoting, PostgreSQL's unless a dialect is named. Names are always quoted, so neither case nor a keyword changes their meaning. */
import type { Dialect, LooseDialect } from './filter';

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteNameIn(dialect: Dialect, name: string): string {
  // In double quotes, MySQL reads a text, and so does SQLite where no such field exists.
  return dialect === 'postgres' ? quoteName(name) : `\`${name.replaceAll('`', '``')}\``;
}

export function qualifiedName(schema: string | undefined, name: string): string {
  return schema === undefined ? quoteName(name) : `${quoteName(schema)}.${quoteName(name)}`;
}

/** Means the same whatever `standard_conforming_strings` is. */
export function quoteText(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes('\\') ? `E${quoted.replaceAll('\\', '\\\\')}` : quoted;
}

/** In MySQL, means the same whatever `sql_mode` makes of backslashes and empty texts. */
export function quoteTextIn(dialect: LooseDialect, text: string): string {
  if (dialect === 'mysql' && !/^[\w .,:%@/+-]+$/.test(text)) return `_utf8mb4 X'${Buffer.from(text).toString('hex')}'`;
  return `'${text.replaceAll("'", "''")}'`;
}
