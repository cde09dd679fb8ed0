/** Finds a file's delimiter and header in its first lines. */
import { Failure } from '../../../protocol/failure';
import type { Value } from '../../common/session';
import type { FileSettings } from '../../common/source';
import type { CsvOptions } from './options';
import { hasNul, isBlank, MAX_RECORD_CHARACTERS, Scanner, type CsvRecord, type Syntax } from './scanner';
import { DATE, NUMBER, traitsOf } from './traits';

export const SAMPLE_CHARACTERS = 100_000;
const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_RECORDS = 200;
const TITLE_ROWS = 4;
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*(?:\r|\n|$)/i;

export interface Layout extends Syntax {
  width: number;
  /** The line of the header, or of the first row where there is none. */
  firstLine: number;
  header?: CsvRecord;
  /** One for each field, all different. */
  names: string[];
  /** The fields after this many have no heading, and rows may leave them out. */
  named: number;
}

interface Sample {
  file: string;
  text: string;
  /** Whether this is all of the file. */
  whole: boolean;
}

/** A header can be longer, or further down, than a sample of the usual size reaches. */
export async function layoutOf(
  file: string,
  text: () => AsyncIterable<string>,
  options: CsvOptions,
  withheld?: FileSettings['withheld'],
): Promise<Layout | undefined> {
  const layout = detectLayout(await sampleOf(file, text(), SAMPLE_CHARACTERS), options, withheld);
  if (layout) return layout;
  const sample = await sampleOf(file, text(), MAX_RECORD_CHARACTERS);
  return detectLayout({ ...sample, whole: true }, options, withheld);
}

async function sampleOf(file: string, pieces: AsyncIterable<string>, characters: number): Promise<Sample> {
  let text = '';
  for await (const piece of pieces) {
    text += piece;
    if (text.length > characters) return { file, text, whole: false };
  }
  return { file, text, whole: true };
}

/** Undefined for a file with nothing in it. */
function detectLayout(sample: Sample, options: CsvOptions, withheld: FileSettings['withheld']): Layout | undefined {
  const declared = SEPARATOR_LINE.exec(sample.text)?.[1];
  const from = options.headerRow || (declared === undefined ? 1 : 2);
  const delimiter = options.delimiter ?? declared ?? detectDelimiter(sample, from, options.quote);
  const { quote } = options;
  if (quote === delimiter) throw new Failure(`${sample.file}: the option "quote" is the delimiter. Set another.`);
  const records = recordsOf(sample, { delimiter, quote }, from);
  const found = options.headerRow === undefined ? findHeader(sample.file, records) : records[0];
  if (!found) return undefined;
  if (options.headerRow === undefined) refuseRivalHeader(sample.file, records.slice(records.indexOf(found)), withheld);
  const padded = found.values.length > 1 && found.values.slice(1).every((value) => value?.startsWith(' '));
  const [first = found, ...rows] = recordsOf(sample, { delimiter, quote, padded }, found.line);
  if (first.broken !== undefined || hasNul(first.raw)) {
    throw new Failure(
      `${sample.file}, line ${first.line}: the header cannot be read. ${first.broken ?? 'It has NUL characters, as UTF-16 with no byte order mark does.'} ` +
        'Check the options "delimiter", "encoding" and "headerRow".',
    );
  }
  const header = options.headerRow === 0 ? undefined : first;
  const headings = header ? [...header.values] : first.values.map(() => null);
  const endsInDelimiter = ({ values }: CsvRecord): boolean =>
    values.length === headings.length + 1 && values.at(-1) === null;
  if (rows.length > 1 && rows.every(endsInDelimiter)) headings.push(null);
  const named = header ? headings.findLastIndex((heading) => heading?.trim()) + 1 : headings.length;
  return {
    delimiter,
    quote,
    padded,
    width: headings.length,
    firstLine: first.line,
    header,
    names: namesOf(headings),
    named,
  };
}

function recordsOf({ file, text, whole }: Sample, syntax: Syntax, from: number): CsvRecord[] {
  const scanner = new Scanner(file, syntax, from);
  scanner.push(text, whole);
  const records: CsvRecord[] = [];
  for (let record; records.length < SAMPLE_RECORDS && (record = scanner.next());) {
    if (!isBlank(record)) records.push(record);
  }
  return records;
}

/** The commonest number of fields above one, the earliest on a tie, and how many records have it. */
function usualWidth(records: CsvRecord[]): { width: number; count: number } {
  const counts = new Map<number, number>();
  for (const { values } of records)
    if (values.length > 1) counts.set(values.length, (counts.get(values.length) ?? 0) + 1);
  const [width, count] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [1, 0];
  return { width, count };
}

function detectDelimiter(sample: Sample, from: number, quote: Syntax['quote']): string {
  const [best, rival] = DELIMITERS.map((delimiter) => {
    const records = recordsOf(sample, { delimiter, quote }, from);
    const { width, count } = usualWidth(records);
    const start = records.findIndex(({ values }) => values.length === width);
    // Decimal commas split rows as evenly as a delimiter does, but they do not split the header.
    const unsplit = records.slice(start).filter(({ values }) => values.length === 1).length;
    const header = (start === 0 ? 0.5 : 0) + (records[start]?.values.some(isData) ? 0 : 0.25);
    return { delimiter, line: records[start]?.line, score: count && count - unsplit / (unsplit + 0.25) + header };
  }).sort((a, b) => b.score - a.score);
  if (!best?.score) return /\.tsv(?:\.gz)?$/i.test(sample.file) ? '\t' : ',';
  if (best.score !== rival?.score) return best.delimiter;
  throw new Failure(
    `${sample.file}, line ${best.line}: the fields could be separated by ${JSON.stringify(best.delimiter)} or by ` +
      `${JSON.stringify(rival.delimiter)}. Set the option "delimiter".`,
  );
}

function findHeader(file: string, records: CsvRecord[]): CsvRecord | undefined {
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
    data === undefined ? 'it or another line could be the header' : `"${data}" looks like a value, not a heading`;
  throw new Failure(
    `${file}, line ${header.line}: ${doubt}. Set the option "headerRow" to the header's line, or to 0 if there is ` +
      'none. If the fields are split wrongly, set "delimiter".',
  );
}

/** A title can be as wide as the table. Then a blank line is under it, or the real header has the name of a disabled field. */
function refuseRivalHeader(file: string, [header, ...rows]: CsvRecord[], withheld: FileSettings['withheld']): void {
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
    `${file}: line ${header.line} or line ${rival.line} could be the header. Set the option "headerRow" to the header's line.`,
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

function isData(value: Value): boolean {
  return value !== null && (traitsOf(value, { nullValues: [] }) & (NUMBER | DATE)) !== 0;
}

/** A blank heading becomes `column_3`, and a second `n` becomes `n_2`. */
function namesOf(headings: Value[]): string[] {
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
