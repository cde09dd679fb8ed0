/** The first pass over a file: its dialect, and what each column's values can be read as. */
import { createHash } from 'node:crypto';
import { detectEncoding, isUnstorable, textOf, type Encoding } from './encoding';
import { bytesOf, type CsvFile } from './files';
import { detectLayout, type Layout, type Sample } from './layout';
import type { CsvOptions } from './options';
import { visitRows } from './rows';
import { MAX_RECORD_CHARACTERS, type CsvRecord } from './scanner';
import { READINGS, SHORT_YEAR, traitsOf, TWO_DATES, TWO_NUMBERS } from './traits';

const SAMPLE_CHARACTERS = 100_000;
const NULL_LOOKALIKE = /^(?:null|none|nan|#?n\/?a|-|\\N)$/i;
/** This many numbers or dates after a first value that is neither make that one the odd one out. */
const RUN_AFTER_STRAY = 3;

export interface Sighting {
  line: number;
  value: string;
}

export interface ColumnProfile {
  name: string;
  /** The traits that every value has, and those that some value has. */
  all: number;
  any: number;
  empty: boolean;
  /** The catalog gives it a type, so values that do not fit leave the others' spelling of interest. */
  declared: boolean;
  numberInDoubt?: Sighting;
  dateInDoubt?: Sighting;
  /** A value such as `N/A`. It makes the column text, but is left out of the traits. */
  nullLookalike?: Sighting;
  /** The value that ended or came before a run of numbers or dates, such as `#DIV/0!`, `Total` or a unit. */
  stray?: Sighting;
  /** A first value that is text, until those after it show whether it is a stray. */
  opening?: { first: Sighting; readings: number; followers: number };
}

export interface FileProfile {
  encoding: Encoding;
  /** Absent for a file with nothing in it. */
  layout?: Layout;
  columns: ColumnProfile[];
  /** Absent where only the start was looked at. */
  rows?: number;
  /** Of the content, if it was asked for. */
  digest: string;
}

export interface ProfileRequest {
  options: CsvOptions;
  /** Otherwise only the file's start is read. */
  whole: boolean;
  digested: boolean;
  declared(names: string[]): Map<string, string>;
  signal?: AbortSignal;
}

export async function profileFile(file: CsvFile, request: ProfileRequest): Promise<FileProfile> {
  const { options, whole, signal } = request;
  const bytes = (): AsyncIterable<Buffer> => (whole ? bytesOf(file, signal) : startOf(bytesOf(file, signal)));
  const encoding = await detectEncoding(file.name, bytes, options.encoding);
  const layout = await layoutOf(file.name, () => textOf(bytesOf(file, signal), encoding), options);
  if (!layout) return { encoding, columns: [], rows: 0, digest: '' };

  const declared = request.declared(layout.names);
  const columns = layout.names.map((name) => ({
    name,
    all: READINGS,
    any: 0,
    empty: true,
    declared: declared.has(name),
  }));
  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Buffer> {
    for await (const chunk of bytesOf(file, signal)) {
      if (request.digested) hash.update(chunk);
      yield chunk;
    }
  }
  let [rows, characters] = [0, 0];
  const pass = visitRows(file.name, textOf(hashed(), encoding), layout, options, (row) => {
    rows++;
    characters += row.raw.length;
    if (row.broken === undefined) observe(columns, row, options);
  });
  while (!(await pass.next()).done) {
    if (whole || characters < SAMPLE_CHARACTERS) continue;
    await pass.return(undefined);
    return { encoding, layout, columns, digest: '' };
  }
  return { encoding, layout, columns, rows, digest: hash.digest('base64') };
}

async function* startOf(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of bytes) {
    yield chunk.subarray(0, chunk.lastIndexOf('\n') + 1 || chunk.length);
    return;
  }
}

/** A header can be longer, or further down, than a sample of the usual size reaches. */
async function layoutOf(
  file: string,
  text: () => AsyncIterable<string>,
  options: CsvOptions,
): Promise<Layout | undefined> {
  const layout = detectLayout(await sampleOf(file, text(), SAMPLE_CHARACTERS), options);
  if (layout) return layout;
  const sample = await sampleOf(file, text(), MAX_RECORD_CHARACTERS);
  return detectLayout({ ...sample, whole: true }, options);
}

async function sampleOf(file: string, pieces: AsyncIterable<string>, characters: number): Promise<Sample> {
  let text = '';
  for await (const piece of pieces) {
    text += piece;
    if (text.length > characters) return { file, text, whole: false };
  }
  return { file, text, whole: true };
}

function observe(columns: ColumnProfile[], { values, line }: CsvRecord, options: CsvOptions): void {
  for (let index = 0; index < values.length; index++) {
    const column = columns[index];
    const value = values[index];
    if (!column || !value) continue;
    if (column.all === 0 && !column.declared) {
      if (column.opening) followOpening(column, column.opening, traitsOf(value, options));
      continue;
    }
    const traits = traitsOf(value, options);
    if (traits === 0) {
      // An unstorable value's row is rejected, so it has no say in the type.
      if (value.trim() === '' || isUnstorable(value)) continue;
      if (NULL_LOOKALIKE.test(value)) {
        column.nullLookalike ??= { line, value };
        continue;
      }
      if (column.all && !/^\+?\d+$/.test(value)) {
        if (column.empty) column.opening = { first: { line, value }, readings: READINGS, followers: 0 };
        else column.stray = { line, value };
      }
    }
    column.empty = false;
    column.all &= traits;
    column.any |= traits;
    if (traits & TWO_NUMBERS) column.numberInDoubt ??= { line, value };
    if (traits & (TWO_DATES | SHORT_YEAR)) column.dateInDoubt ??= { line, value };
  }
}

function followOpening(column: ColumnProfile, opening: NonNullable<ColumnProfile['opening']>, traits: number): void {
  opening.readings &= traits;
  if (opening.readings !== 0 && ++opening.followers < RUN_AFTER_STRAY) return;
  if (opening.readings !== 0) column.stray = opening.first;
  column.opening = undefined;
}
