import { bytesOf } from '../../storage/bytes';
import type { StoredFile } from '../../storage/storage';
import type { Batch, FileFormat, FileRow, LineEnding, WantedColumn } from '../format';
import { fileColumn } from './column-types';
import { textOf } from './encoding';
import type { Layout } from './layout';
import { csvOptions, type CsvOptions } from './options';
import { profileFile, type FileProfile } from './profile';
import { isQuotedNull, visitRows } from './rows';
import type { CsvRecord } from './scanner';
import { SimpleRows } from './simple-rows';
import { markUnfit, spellingOf, type Spelling } from './spelling';
import { verbatim, type Use } from './verbatim';
import { warningsOf } from './warnings';

/** A row without these needs no escaping and has no NUL. */
const DELICATE = /[\\\t\n\r\0]/;
const DELICATE_BESIDE_TABS = /[\\\0]/;

interface Output extends Spelling {
  /** Its place among the wanted columns, and among the file's. */
  at: number;
  index: number;
}

export const csv: FileFormat = {
  ending: /\.(?:csv|tsv|txt)(?:\.gz)?$/i,
  async inspect(file, request) {
    const options = csvOptions(request.options);
    const profile = await profileFile(file, { ...request, options });
    const { layout, rows, digest } = profile;
    const columns = profile.columns.flatMap((column, index) =>
      index < (layout?.named ?? 0) || !column.empty || column.nullLookalike
        ? fileColumn(column, layout?.header?.values[index], profile, options)
        : [],
    );
    return {
      columns,
      rows,
      digest,
      unit: 'line',
      summary: summaryOf(profile),
      warnings: (wanted) => warningsOf({ name: file.name, unit: 'line' }, profile, wanted),
      read: (wanted, { isPage = false, ending } = {}) =>
        batchesOf(
          file,
          profile,
          options,
          outputsOf(file.name, profile, options, wanted, isPage),
          ending,
          request.signal,
        ),
    };
  },
};

function summaryOf({ encoding, layout }: FileProfile): string {
  if (!layout) return 'empty';
  const header = layout.header ? `header in line ${layout.firstLine}` : 'no header';
  const quoting = layout.quote === null ? 'no quoting, ' : '';
  return `${encoding}, delimiter ${JSON.stringify(layout.delimiter)}, ${quoting}${header}`;
}

async function* batchesOf(
  file: StoredFile,
  { layout, encoding, leftOut, columns }: FileProfile,
  options: CsvOptions,
  outputs: Output[],
  ending?: LineEnding,
  signal?: AbortSignal,
): AsyncGenerator<Batch> {
  if (!layout) return;
  const batch: Batch = [];
  const rowOf = rowReader(layout, options, outputs);
  const visit = (record: CsvRecord): void => {
    if (!leftOut.has(record.line)) batch.push(rowOf(record));
  };
  const simple = SimpleRows.of(layout, options);
  const uses = usesOf(outputs, columns.length);
  const shortcut = simple && uses && ending && verbatim(simple, uses, leftOut, ending, (lines) => batch.push(lines));
  const pass = visitRows(file.name, textOf(bytesOf(file, signal), encoding), layout, options, visit, shortcut);
  try {
    while (!(await pass.next()).done) yield batch.splice(0);
  } finally {
    await pass.return(undefined);
  }
}

function outputsOf(
  file: string,
  profile: FileProfile,
  options: CsvOptions,
  wanted: WantedColumn[],
  isPage: boolean,
): Output[] {
  return wanted.map((field, at) => {
    const index = profile.columns.findIndex(({ name }) => name === field.name);
    const column = profile.columns[index];
    if (!column) throw new Error(`${file} has no column "${field.name}".`);
    const { isText, convert, expected, remedy } = spellingOf(file, field, column, profile, options, isPage);
    return { at, index, isText, convert, expected, remedy };
  });
}

/** Undefined where values have to be converted, or put in another order. */
function usesOf(outputs: Output[], width: number): Use[] | undefined {
  if (outputs.some(({ convert, index }, at) => convert ?? index <= (outputs[at - 1]?.index ?? -1))) return undefined;
  const uses = new Array<Use>(width).fill('unwanted');
  for (const { index, isText } of outputs) uses[index] = isText ? 'text' : 'typed';
  return uses;
}

function rowReader(layout: Layout, options: CsvOptions, outputs: Output[]): (record: CsvRecord) => FileRow {
  const tabbed = layout.delimiter === '\t';
  return (record) => {
    const { line, raw } = record;
    if (record.broken !== undefined) return { line, values: [], broken: { reason: record.broken, raw } };
    const isPlain = !(tabbed && !record.quoted ? DELICATE_BESIDE_TABS : DELICATE).test(raw);
    const row: FileRow = { line, values: new Array<null>(outputs.length), raw, isPlain };
    for (const output of outputs) {
      const value = record.values[output.index] ?? null;
      row.values[output.at] = value;
      if (value === null || output.isText) continue;
      const text = value.trim();
      const isNull = text === '' || isQuotedNull(record, output.index, options);
      const read = isNull ? null : output.convert ? output.convert(text) : text;
      if (read === undefined) markUnfit(row, output.at, output);
      else row.values[output.at] = read;
    }
    if (row.unfit || !isPlain) row.written = outputs.map(({ index }) => record.values[index] ?? null);
    return row;
  };
}
