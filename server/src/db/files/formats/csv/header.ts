/** Tells a table's header from the titles above it. */
import { Failure } from '../../../../protocol/failure';
import type { Value } from '../../../common/session';
import type { FileSettings } from '../../../common/source';
import type { CsvOptions } from './options';
import type { CsvRecord, Place } from './scanner';
import { DATE, NUMBER, traitsOf } from './traits';

export const SAMPLE_RECORDS = 200;
const TITLE_ROWS = 4;

/** The header, or the first row where there is none. `records` are the first that are not blank, from `headerRow` on. */
export function headerOf(
  place: Place,
  records: CsvRecord[],
  { headerRow }: CsvOptions,
  withheld: FileSettings['withheld'],
): CsvRecord | undefined {
  if (headerRow !== undefined) return records[0];
  const found = findHeader(place, records);
  if (found) refuseRivalHeader(place, records.slice(records.indexOf(found)), withheld);
  return found;
}

/** The commonest number of fields above one, the earliest on a tie, and how many records have it. */
export function usualWidth(records: CsvRecord[]): { width: number; count: number } {
  const counts = new Map<number, number>();
  for (const { values } of records)
    if (values.length > 1) counts.set(values.length, (counts.get(values.length) ?? 0) + 1);
  const [width, count] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [1, 0];
  return { width, count };
}

function findHeader({ name, unit }: Place, records: CsvRecord[]): CsvRecord | undefined {
  const [first] = records;
  if (!first) return undefined;
  const { width, count } = usualWidth(records);
  const most = Math.max(...records.filter(({ values }) => values.length === width).map(filled));
  const spans = (record: CsvRecord): boolean =>
    record.values.length >= width - 1 &&
    (filled(record) * 2 > most || (!record.values[0] && filled(record) >= most - 1));
  const candidate = count * 2 < records.length && count < 2 ? first : (records.find(spans) ?? first);
  const header = filled(first) > 1 && candidate.values.some(isData) ? first : candidate;
  const data = header.values.find(isData);
  if (data === undefined && isSetApart(header, records)) return header;
  const doubt =
    data === undefined ? `it or another ${unit} could be the header` : `"${data}" looks like a value, not a heading`;
  throw new Failure(
    `${name}, ${unit} ${header.line}: ${doubt}. Set the option "headerRow" to the header's ${unit}, or to 0 if there is ` +
      (unit === 'line' ? 'none. If the fields are split wrongly, set "delimiter".' : 'none.'),
  );
}

/** A title can be as wide as the table. Then a blank line is under it, or the real header has the name of a disabled field. */
function refuseRivalHeader(
  { name, unit }: Place,
  [header, ...rows]: CsvRecord[],
  withheld: FileSettings['withheld'],
): void {
  if (!header || header.values.length < 2) return;
  const lastLine = ({ line, raw }: CsvRecord): number => line + (raw.match(/\r\n?|\n/g)?.length ?? 0);
  const afterGaps = rows.filter((row, at) => row.line > lastLine(rows[at - 1] ?? header) + 1);
  const namesHidden = ({ values }: CsvRecord): boolean => {
    const count = withheld?.(namesOf(values)).length ?? 0;
    return count > 0 && count < values.length;
  };
  const couldBeHeader = (row: CsvRecord): boolean =>
    row !== rows.at(-1) && filled(row) >= filled(header) && !row.values.some(isData);
  const isRival = (row: CsvRecord): boolean =>
    row.raw !== header.raw &&
    ((afterGaps.length === 1 && afterGaps[0] === row) || (namesHidden(row) && !namesHidden(header)));
  const rival = rows.slice(0, TITLE_ROWS).find((row) => couldBeHeader(row) && isRival(row));
  if (!rival) return;
  throw new Failure(
    `${name}: ${unit} ${header.line} or ${unit} ${rival.line} could be the header. Set the option "headerRow" to the header's ${unit}.`,
  );
}

/** Whether something shows that the lines above are a title, and not the header of this very row. */
function isSetApart(header: CsvRecord, records: CsvRecord[]): boolean {
  const index = records.indexOf(header);
  const above = records[index - 1];
  if (!above) return !standsAlone(header, records);
  if (above.line < header.line - 1) return true;
  if (filled(above) === 1 && header.values.length > 2) return true;
  return records.slice(index + 1).some(({ values }) => values.some(isData));
}

/** In a file of one column, a title looks like a heading but for the blank line under it. */
function standsAlone(first: CsvRecord, records: CsvRecord[]): boolean {
  const [, next, third] = records;
  if (!next || records.some(({ values }) => values.length > 1)) return false;
  return next.line > first.line + 1 && third?.line === next.line + 1 && !next.values.some(isData);
}

function filled({ values }: CsvRecord): number {
  return values.filter((value) => value?.trim()).length;
}

export function isData(value: Value): boolean {
  return value !== null && (traitsOf(value, { nullValues: [] }) & (NUMBER | DATE)) !== 0;
}

/** A blank heading becomes `column_3`, and a second `n` becomes `n_2`. */
export function namesOf(headings: Value[]): string[] {
  const written = headings.map((heading) => heading?.trim() ?? '');
  const [reserved, taken] = [new Set(written), new Set<string>()];
  return written.map((heading, index) => {
    const base = heading || `column_${index + 1}`;
    let name = base;
    for (let count = 2; taken.has(name) || (name !== heading && reserved.has(name)); count++) name = `${base}_${count}`;
    taken.add(name);
    return name;
  });
}
