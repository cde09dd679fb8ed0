/** The keys under an object's `options`. */
import type * as z from 'zod';
import type { SourceKind } from '../../db/common/metadata';
import * as csv from './csv-options';
import { key } from './schema-keys';
import * as value from './values';

const POSTGRES_OPTIONS = {
  rowSecurity: key(
    value.describedChoice({ fail: 'The load fails.', accept: 'Loads the rows that the login can see.' }),
    'Whether a load fails or goes on when row security could hide rows from the login.',
    'fail',
  ),
};

const CSV_OPTIONS = {
  files: key(
    csv.files,
    'Makes all files that match, such as `prices_*.csv` or `**/*.csv`, one object with the name of this entry.',
  ),
  delimiter: key(csv.delimiter, 'The character between fields, or `tab`. By default it is detected.'),
  quote: key(csv.quote, 'The character around a field: `double`, `single`, another, or `none`. By default `double`.'),
  encoding: key(csv.encoding, 'The encoding of a file with no byte order mark, by any standard label.', 'utf-8'),
  headerRow: key(csv.headerRow, 'The line of the header, counted from 1, or 0 for none. By default it is detected.'),
  decimal: key(csv.decimal, 'The decimal mark: `point` or `comma`. By default it is detected.'),
  dateFormat: key(csv.dateFormat, 'The order of day, month and year, as in `DD/MM/YYYY`. By default it is detected.'),
  nullValues: key(value.textOrList, 'The values that stand for NULL where they have no quotes, beside the empty one.'),
  totals: key(
    csv.totals,
    'Whether a row of totals is loaded. By default a clear one is left out, and a doubtful one fails.',
  ),
  units: key(csv.units, 'Whether a row of units under the header is loaded. By default a clear one is left out.'),
};

const FILE_OPTIONS = {
  ...CSV_OPTIONS,
  sheet: key(csv.sheet, "In a set of workbooks, the sheet to read. By default each workbook's only visible sheet."),
};

/** What `options` may hold, by connector. */
export const CONNECTOR_OPTIONS: Partial<Record<SourceKind, Record<string, z.ZodType<string | string[]>>>> = {
  postgres: POSTGRES_OPTIONS,
  embedded: POSTGRES_OPTIONS,
  csv: CSV_OPTIONS,
  files: FILE_OPTIONS,
  s3: FILE_OPTIONS,
};
