/** Running sums of a file's columns. They only serve to recognise a total, so floating point is close enough. */
import type { Value } from '../../../common/session';
import { readDeclaredNumber } from './numbers';

const MARKS = ['.', ','] as const;
const FLOATING_ERROR = 1e-10;

interface Amount {
  value: number;
  decimals: number;
  /** The index of the decimal mark that it was read with. */
  mark: number;
}

/** What a cell is worth with either decimal mark, also where it is written as `$5`, `5 %` or `(5)`. */
export function amountsOf(cell: string): Amount[] {
  if (!/\d/.test(cell)) return [];
  const bare = cell
    .replace(/[\p{Sc}%]/gu, '')
    .trim()
    .replace(/^\((.*)\)$/, '-$1');
  return MARKS.flatMap((spelling, mark) => {
    const number = readDeclaredNumber(bare, spelling);
    return number === undefined
      ? []
      : { value: Number(number), decimals: /\.(\d*)/.exec(number)?.[1]?.length ?? 0, mark };
  });
}

export class Tally {
  rows = 0;
  readonly columns: ColumnTally[];

  constructor(width: number) {
    this.columns = Array.from({ length: width }, () => new ColumnTally());
  }

  add(values: Value[]): void {
    this.rows++;
    this.columns.forEach((column, index) => column.add(values[index]?.trim() ?? ''));
  }
}

class ColumnTally {
  filled = 0;
  /** The numbers other than zero. */
  addends = 0;
  /** The one value that the column has; null once it has several. */
  private only?: string | null;
  private readonly byMark = MARKS.map(() => ({ count: 0, sum: 0, size: 0, greatest: -Infinity, decimals: 0 }));

  add(cell: string): void {
    if (cell === '') return;
    this.filled++;
    this.only = this.only === undefined || this.only === cell ? cell : null;
    const amounts = amountsOf(cell);
    if (amounts.some(({ value }) => value !== 0)) this.addends++;
    for (const { value, decimals, mark } of amounts) {
      const seen = this.byMark[mark];
      if (!seen) continue;
      seen.count++;
      seen.sum += value;
      seen.size += Math.abs(value);
      seen.greatest = Math.max(seen.greatest, value);
      seen.decimals = Math.max(seen.decimals, decimals);
    }
  }

  isAlways(cell: string): boolean {
    return this.only === cell;
  }

  /** A spreadsheet adds up the exact values and writes them `rounded`, so its total can be a little off. */
  sumsTo(cell: string, rounded: boolean): boolean {
    return this.some(cell, ({ value, decimals }, seen) => {
      const rounding = (10 ** -seen.decimals * Math.sqrt(seen.count) + 10 ** -decimals) / 2;
      const slack = seen.size * FLOATING_ERROR + (rounded && seen.decimals > 0 ? rounding : 0);
      return seen.size > 0 && Math.abs(seen.sum - value) <= slack;
    });
  }

  /** Whether it is the column's mean or count, or the zero of a column with nothing to add. */
  isSummedUpBy(cell: string): boolean {
    if (this.addends === 0 && amountsOf(cell).some(({ value }) => value === 0)) return true;
    if (cell === String(this.filled)) return true;
    return this.some(
      cell,
      ({ value, decimals }, { sum, count }) => Math.abs(sum / count - value) <= 10 ** -decimals / 2,
    );
  }

  exceeds(cell: string): boolean {
    return this.some(cell, ({ value }, { greatest }) => greatest > value);
  }

  /** Tries each decimal mark that reads the most of the column. */
  private some(cell: string, holds: (amount: Amount, seen: ColumnTally['byMark'][number]) => boolean): boolean {
    const most = Math.max(1, ...this.byMark.map(({ count }) => count));
    return amountsOf(cell).some((amount) => {
      const seen = this.byMark[amount.mark];
      return seen?.count === most && holds(amount, seen);
    });
  }
}
