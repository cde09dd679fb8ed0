import type { Span } from '../sql/filter';

/** Without its line end. */
export function lineAt(text: string, offset: number): Span {
  let [start, end] = [offset, offset];
  while (start > 0 && !'\r\n'.includes(text.charAt(start - 1))) start--;
  while (end < text.length && !'\r\n'.includes(text.charAt(end))) end++;
  return { start, end };
}

/** Keeps every offset and every line end. */
export function blanked(text: string, { start, end }: Span): string {
  return text.slice(0, start) + text.slice(start, end).replace(/[^\r\n]/g, ' ') + text.slice(end);
}
