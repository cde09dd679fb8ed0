/** Control characters, and the marks that reorder a line: a terminal would obey them, not show them. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

function escaped(character: string): string {
  return SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** The text on one line, safe for a terminal. */
export function printableLine(text: string): string {
  return text.replace(UNPRINTABLE, escaped);
}

/** The text with its line feeds, safe for a terminal. The escapes are JSON's, so a JSON document keeps its meaning. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => (character === '\n' ? character : escaped(character)));
}

/** 1234567 as 1,234,567, whatever the locale. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function duration(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}m ${whole % 60}s`;
}

/** An ISO 8601 time, to the second. */
export function shortTime(time: string): string {
  return time.replace(/\.\d+/, '');
}
