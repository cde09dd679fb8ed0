/** The database writes each line, so a value's text goes to the file without ever being parsed. */
import { extname } from 'node:path';
import { UsageFailure } from '../../../protocol/failure';
import { quoteText } from '../../../sql/quote';
import { columnOf, type Column } from '../../target/columns';
import { isNumber, TIMESTAMP, TIMESTAMPTZ, typeParts } from '../../target/types';

export type Format = TextFormat | 'parquet';

export interface TextFormat {
  /** `guarded` counts the names that were kept from running as formulas. */
  header(columns: Column[]): { text: string; guarded: number };
  /** The select list over a row that has exactly these columns. */
  values(columns: Column[], row: string): string;
  copyOptions: string;
}

/** What a spreadsheet would run, which a plain negative number is not. JavaScript and PostgreSQL read it alike. */
const FORMULA = String.raw`^(?!-[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?$)(?:[\t\r]|[ \t\r\n]*[-=+@])`;
/** A setting of the transaction that counts the guarded cells as they are written, which spares a second scan. */
export const GUARDED = 'tidemark.guarded_cells';
const NEVER_TEXT = new Set(['date', TIMESTAMP, TIMESTAMPTZ, 'uuid', 'bytea']);

/** JSON escapes these two characters, so COPY never finds anything to quote. */
const VERBATIM = String.raw`format csv, delimiter E'\x01', quote E'\x02'`;

const JSON_LINES: TextFormat = {
  header: () => ({ text: '', guarded: 0 }),
  // A `json` value keeps the line breaks between its tokens. Those inside its strings are escaped.
  values: (_columns, row) => String.raw`replace(replace(row_to_json(${row}.*)::text, E'\n', ' '), E'\r', ' ')`,
  copyOptions: VERBATIM,
};

export function formatOf(file: string, raw: boolean): Format {
  const ending = extname(file).toLowerCase();
  if (ending === '.csv') return csv(raw);
  if (ending === '.jsonl' || ending === '.ndjson') return JSON_LINES;
  if (ending === '.parquet') return 'parquet';
  throw new UsageFailure(
    `Can't tell the format of ${file}. End its name in .csv or .parquet, or in .jsonl or .ndjson for JSON Lines.`,
  );
}

function csv(raw: boolean): TextFormat {
  return {
    header(columns) {
      const names = columns.map(({ name }) => (!raw && new RegExp(FORMULA).test(name) ? `'${name}` : name));
      const guarded = names.filter((name, index) => name !== columns[index]?.name).length;
      return { text: `${names.map(csvHeading).join(',')}\n`, guarded };
    },
    values: (columns, row) => columns.map((column) => csvValue(columnOf(row, column), column.type, raw)).join(', '),
    copyOptions: 'format csv',
  };
}

function csvHeading(text: string): string {
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvValue(value: string, type: string, raw: boolean): string {
  if (type === 'boolean') return `${value}::text`;
  if (raw || isNumber(type) || NEVER_TEXT.has(typeParts(type).base)) return value;
  // Unlike a cast, concat() gives the text that COPY would: padding kept, nothing added.
  const text = `concat(${value})`;
  const count = `set_config('${GUARDED}', (current_setting('${GUARDED}')::bigint + 1)::text, true)`;
  return `case when ${value} is null then null
    when ${text} collate "C" ~ ${quoteText(FORMULA)} then left(${count}, 0) || '''' || ${text} else ${text} end`;
}
