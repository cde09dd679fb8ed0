import { quoteNameIn } from '../../sql/quote';

export function quoteName(name: string): string {
  return quoteNameIn('mysql', name);
}

/** For the pinned `sql_mode`, in which a backslash escapes. */
export function quoteText(text: string): string {
  return `'${text.replace(/['\\]/g, '$&$&')}'`;
}

/** `login` is as `current_user()` gives it. */
export function quoteAccount(login: string): string {
  const at = login.lastIndexOf('@');
  return `${quoteText(login.slice(0, at))}@${quoteText(login.slice(at + 1))}`;
}
