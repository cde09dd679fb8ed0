/** Finds a file's delimiter and header in its first lines. */
import { Failure } from '../../../../protocol/failure';
import type { FileSettings } from '../../../common/source';
import { headerOf, isData, namesOf, SAMPLE_RECORDS, usualWidth } from './header';
import type { CsvOptions } from './options';
import { hasNul, isBlank, MAX_RECORD_CHARACTERS, Scanner, type CsvRecord, type Syntax } from './scanner';

export const SAMPLE_CHARACTERS = 100_000;
const DELIMITERS = [',', ';', '\t', '|'];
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
  const found = headerOf({ name: sample.file, unit: 'line' }, records, options, withheld);
  if (!found) return undefined;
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
