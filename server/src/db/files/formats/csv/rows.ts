import type { Layout } from './layout';
import type { CsvOptions } from './options';
import { isBlank, Scanner, type CsvRecord, type Shortcut } from './scanner';

/**
 * Gives each row under the header to `visit`, with `broken` set on a bad one. It pauses after each piece of text, so
 * that the caller sets the pace. The rows that `shortcut` takes are not visited.
 */
export async function* visitRows(
  file: string,
  text: AsyncIterable<string>,
  layout: Layout,
  { nullValues }: CsvOptions,
  visit: (row: CsvRecord) => void,
  shortcut?: Shortcut,
): AsyncGenerator<void> {
  const scanner = new Scanner(file, layout, layout.firstLine);
  const scan = (piece: string, final: boolean): void => {
    scanner.push(piece, final);
    for (let record; (record = scanner.next());) {
      if (record.line === layout.header?.line || isBlank(record)) continue;
      record.broken ??= faultOf(record, layout);
      if (nullValues.length > 0) record.values = withNulls(record, nullValues);
      visit(record);
      if (shortcut) scanner.skip(shortcut);
    }
  };
  for await (const piece of text) yield scan(piece, false);
  yield scan('', true);
}

/** Quotes make a value text. Only the empty value, which is NULL without them anyway, can be listed to mean `""`. */
function withNulls({ values, quoted }: CsvRecord, nullValues: string[]): CsvRecord['values'] {
  return values.map((it, index) =>
    it !== null && nullValues.includes(it) && (it === '' || !quoted?.includes(index)) ? null : it,
  );
}

/** One of the `nullValues` in quotes, which is text in a text column and NULL in any other. */
export function isQuotedNull({ values, quoted }: CsvRecord, index: number, { nullValues }: CsvOptions): boolean {
  return quoted !== undefined && nullValues.length > 0 && nullValues.includes(values[index] ?? '');
}

function faultOf({ values, raw }: CsvRecord, { named, width, header }: Layout): string | undefined {
  if (values.length < named || values.length > width) {
    const fields = values.length === 1 ? '1 field' : `${values.length} fields`;
    return `The row has ${fields}, where the ${header ? 'header' : 'first row'} has ${values.length < named ? named : width}.`;
  }
  return width > 1 && raw.replace(/^\ufeff/, '') === header?.raw ? 'The row repeats the header.' : undefined;
}
