import type { SubsetPart } from './runs';

/** A line for each reason that a table of a subset has rows, for the command line and the editor alike. */
export function describeSubset(parts: SubsetPart[]): string[] {
  if (parts.length === 0) return ['Nothing reaches it, so it is empty.'];
  return parts.map(({ why, rows, chain, reference }) => {
    const count = `${rows.toLocaleString('en')} ${rows === 1 ? 'row' : 'rows'}`;
    const path = chain.join(' > ');
    return {
      filter: `${count} to start from`,
      whole: `${count}, the whole table`,
      down: `${count} down from ${chain.at(-2)}, by ${reference}: ${path}`,
      up: `${count} added for ${reference}: ${path}`,
    }[why];
  });
}
