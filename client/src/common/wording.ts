import type { Level } from '../../../server/src/protocol/levels';

/** `1 row`, `2,500 rows`. */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** In the user's locale, with the date unless it is today's. */
export function shortTime(iso: string): string {
  const time = new Date(iso);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(undefined, { dateStyle: isToday ? undefined : 'short', timeStyle: 'short' });
}

const DIALOG_LINES = 15;

/** As many lines as a dialog has room for, and a count of the rest. */
export function listed(lines: string[], noun: string): string[] {
  const unlisted = lines.length - DIALOG_LINES;
  return unlisted > 0 ? [...lines.slice(0, DIALOG_LINES), `and ${counted(unlisted, `more ${noun}`)}`] : lines;
}

/** Notifications turn `[text](command:id)` into a link, which a name from a database or a file must never become. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Quick picks and the status bar turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}

export const LEVEL_DESCRIPTIONS: Record<Level, string> = {
  managed: 'Keeps a copy of the rows, with a profile and a sample',
  registered: 'Keeps a profile and a sample, but no copy',
  addressed: 'Keeps only the metadata',
};
