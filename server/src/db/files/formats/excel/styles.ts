/** A date is stored as a number, and only its cell's format tells the two apart. */
export type Shown = 'number' | 'date' | 'timestamp' | 'time' | 'duration';

/** The built-in formats by id, with those of East Asian and Thai editions. */
const BUILT_IN: [Shown, first: number, last: number][] = [
  ['date', 14, 17],
  ['time', 18, 21],
  ['timestamp', 22, 22],
  ['date', 27, 31],
  ['time', 32, 35],
  ['date', 36, 36],
  ['duration', 46, 46],
  ['time', 45, 47],
  ['date', 50, 58],
  ['date', 71, 74],
  ['time', 75, 76],
  ['timestamp', 77, 77],
  ['duration', 79, 79],
  ['time', 78, 80],
  ['date', 81, 81],
];
/** Excel's own limit is 255. */
const MAX_CODE_CHARACTERS = 1000;

export function shownBy(id: number, code: string | undefined): Shown {
  if (code === undefined) return BUILT_IN.find(([, first, last]) => id >= first && id <= last)?.[0] ?? 'number';
  const unquoted = code.slice(0, MAX_CODE_CHARACTERS).replace(/"[^"]*"|[\\_*]./g, '');
  if (/\[(?:h+|m+|s+)\]/i.test(unquoted)) return 'duration';
  const letters = unquoted.replace(/\[[^\]]*\]|general|am\/pm|a\/p/gi, '');
  // A unit that was left unquoted, as in `0.0 ms`, makes no date. The zeros of `ss.000` are a time's own.
  if (/[0#?]/.test(letters.replace(/s[.,]0+/gi, 's'))) return 'number';
  const hasTime = /[hs]/i.test(letters);
  if (/[dy]|mmm/i.test(letters)) return hasTime ? 'timestamp' : 'date';
  return hasTime ? 'time' : /m/i.test(letters) ? 'date' : 'number';
}
