import { quoteNameIn } from '../../sql/quote';

export function quoteName(name: string): string {
  return quoteNameIn('mysql', name);
}

/** For the pinned `sql_mode`, in which a backslash escapes. */
export function quoteText(text: string): string {
  return `'${text.replace(/['\\]/g, '$&$&')}'`;
}
