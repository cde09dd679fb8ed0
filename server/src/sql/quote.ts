/** PostgreSQL's quoting. Names are always quoted, so neither case nor a keyword changes their meaning. */
import type { Dialect } from './filter';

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
