import stringWidth from 'string-width';
import type { Output } from './output';
import { printableLine } from './text';

export interface Column {
  title: string;
  alignRight?: boolean;
}

/** A longer value is shown whole, but does not widen every other row. */
const WIDEST_COLUMN = 80;

/** Enough to fill any column or line. Measuring slows with the square of a text's length. */
const MEASURED_CHARACTERS = 2000;

/** Columns with these titles are left out, one by one, until the table is no wider than this. */
interface Fit {
  width: number;
  dispensable: string[];
}

export function printTable(output: Output, columns: Column[], rows: string[][], fit?: Fit): void {
  beginTable(output, columns, rows, fit);
}

/** Prints a table that is laid out for these rows. The answer prints further rows, where it has all its columns. */
export function beginTable(output: Output, columns: Column[], rows: string[][], fit?: Fit): (more: string[][]) => void {
  const titles = columns.map(({ title }) => printableLine(title));
  const cells = rows.map((row) => row.map(printableLine));
  const widths = titles.map((title, index) =>
    cells.reduce((widest, row) => Math.max(widest, Math.min(widthOf(row[index] ?? ''), WIDEST_COLUMN)), widthOf(title)),
  );
  const spare = titles.indexOf(fit?.dispensable.find((title) => titles.includes(title)) ?? '\0');
  if (fit && spare >= 0 && widths.reduce((total, width) => total + width + 2, -2) > fit.width) {
    return beginTable(
      output,
      columns.toSpliced(spare, 1),
      rows.map((row) => row.toSpliced(spare, 1)),
      fit,
    );
  }
  const layOut = (row: string[]): string =>
    row
      .map((cell, index) => {
        const padding = ' '.repeat(Math.max(0, (widths[index] ?? 0) - widthOf(cell)));
        if (columns[index]?.alignRight) return padding + cell;
        return index === row.length - 1 ? cell : cell + padding;
      })
      .join('  ');
  for (const row of [titles, widths.map((width) => '-'.repeat(width)), ...cells]) output.print(layOut(row));
  return (more) => {
    if (more.length > 0) output.print(more.map((row) => layOut(row.map(printableLine))).join('\n'));
  };
}

/** A line for each fact, with the values lined up. */
export function printFacts(output: Output, facts: Record<string, string>): void {
  const width = Math.max(...Object.keys(facts).map((label) => label.length)) + 2;
  for (const [label, value] of Object.entries(facts)) output.print(`${label}:`.padEnd(width) + printableLine(value));
}

/** The columns that printable text takes on a terminal. Plain ASCII, the usual case, needs no measuring. */
export function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text.slice(0, MEASURED_CHARACTERS));
}
