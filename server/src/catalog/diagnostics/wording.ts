/** Phrases that diagnostics share. */

const MAX_LISTED = 3;

export function listed(names: readonly string[]): string {
  if (names.length > MAX_LISTED + 1)
    return `${names.slice(0, MAX_LISTED).join(', ')} and ${names.length - MAX_LISTED} more`;
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1) ?? ''}` : names.join('');
}

/** Blanks other than the space, and marks of no width. The joiners are left out: some scripts spell with them. */
const INVISIBLE = /(?![ \u200c\u200d])[\p{Zs}\p{Cf}]/gu;

/** Spells out what cannot be seen, or a name pasted from a web page would look just like the right one. */
export function ticked(name: string): string {
  const codeOf = (character: string): string => (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return `\`${name.replace(INVISIBLE, (character) => `<U+${codeOf(character).padStart(4, '0')}>`)}\``;
}

/** Asks about the nearest candidate; gives `otherwise` when none is near. */
export function didYouMean(name: string, candidates: Iterable<string>, otherwise: string): string {
  const nearest = nearestName(name, candidates);
  return nearest === undefined ? otherwise : `Did you mean ${ticked(nearest)}?`;
}

export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = name.toLowerCase();
  let bound = Math.min(Math.floor(wanted.length / 3), 3) + 1;
  let nearest: string | undefined;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) >= bound) continue;
    const edits = editDistance(wanted, candidate.toLowerCase());
    if (edits < bound) [nearest, bound] = [candidate, edits];
  }
  return nearest;
}

/** Two swapped neighbours count as one edit. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replaced = (previous[j - 1] ?? 0) + Number(a[i - 1] !== b[j - 1]);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (older[j - 2] ?? 0) + 1 : replaced;
      row.push(Math.min(replaced, swapped, (previous[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1));
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length] ?? 0;
}
