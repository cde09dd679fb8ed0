/** Surveys simple rows without splitting them. Only a value that could tell something new about its column is cut out. */
import { observeValue, type ColumnProfile } from './columns';
import type { CsvOptions } from './options';
import type { Shortcut } from './scanner';
import type { MatchedRow, RowPattern, SimpleRows } from './simple-rows';
import type { Surveying } from './survey';
import { isTotalLabel } from './totals';
import { plainSpellings } from './traits';

/** What is usual in each column is first worked out after so many lines, and again whenever they have doubled. */
const FIRST_LOOK = 2000;

/** With `takesQuotes` false, rows that have a field in quotes are left to the scanner. */
export function skimmer(simple: SimpleRows, surveying: Surveying, options: CsvOptions, takesQuotes: boolean): Shortcut {
  const { columns } = surveying;
  const { quote } = simple;
  const { nullValues } = options;
  const isQuoted = (field: string): boolean => field[0] === quote;
  const valueOf = (field: string): string =>
    isQuoted(field) ? field.slice(1, -1).replaceAll(quote + quote, quote) : field;
  /** What one of these means depends on the rest of its row. */
  const isQuotedNull = (field?: string): boolean => !!field && isQuoted(field) && nullValues.includes(valueOf(field));
  let pattern: RowPattern | undefined;
  let fields: string[] = [];
  let nextLook = simple.layout.firstLine + FIRST_LOOK;

  function rowAt(text: string, start: number): MatchedRow | undefined {
    const row = pattern?.match(text, start);
    if (!row || (nullValues.length > 0 && row.captured.slice(1).some(isQuotedNull))) return undefined;
    if (row.captured[1] === undefined) return row;
    const first = valueOf(row.captured[1]);
    return first.trim() === '' || nullValues.includes(first) || isTotalLabel(first) ? undefined : row;
  }

  function observeRow({ captured }: MatchedRow, line: number): void {
    for (let index = 0; index < columns.length; index++) {
      const column = columns[index] as ColumnProfile;
      const field = captured[index + 1];
      if (field === undefined) {
        column.filled++;
        if (!column.plainText) column.fitting++;
      } else if (field !== '') {
        const value = valueOf(field);
        if (value === '' || nullValues.includes(value)) continue;
        column.filled++;
        if (!column.plainText) observeValue(column, value, line, options);
      }
    }
  }

  return (text, start, line) => {
    if (line >= nextLook) {
      nextLook = 2 * line;
      const before = fields;
      fields = columns.map((column, index) => fieldPattern(simple, column, index, options, takesQuotes));
      if (fields.some((field, index) => field !== before[index])) pattern = simple.row(fields);
    }
    let [end, lines] = [start, 0];
    // The last of them is left to the scanner, as it may be the last of the file.
    for (let row = rowAt(text, start), next; row && (next = rowAt(text, row.end)); row = next) {
      surveying.countInnerRow();
      observeRow(row, line + lines++);
      end = row.end;
    }
    return { end, lines };
  };
}

/** Captures the field, unless it would change nothing in the column's profile but its counts. */
function fieldPattern(
  simple: SimpleRows,
  column: ColumnProfile,
  index: number,
  options: CsvOptions,
  takesQuotes: boolean,
): string {
  const quote = takesQuotes ? simple.quote : '';
  const any = `(${simple.bare()}|${quote && `${simple.quoted()}|`})`;
  let usual: string;
  if (column.plainText) {
    // Text in the first column may be the label of a total.
    if (index === 0) return any;
    usual = `${simple.bare()}${quote && `|${quote}[^${quote}\\r\\n]+${quote}`}`;
  } else {
    const known = plainSpellings(options).filter(
      ({ traits }) => (column.all & traits) === column.all && (column.any | traits) === column.any,
    );
    if (known.length === 0) return any;
    const spellings = known.map(({ source }) => source).join('|');
    usual = `${spellings}${quote && `|${quote}(?:${spellings})${quote}`}`;
  }
  usual = `${simple.notNull}(?:${usual})`;
  return `${usual}|(?!${usual}${simple.fieldEnd})${any}`;
}
