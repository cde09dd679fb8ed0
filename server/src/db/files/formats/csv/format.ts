import { bytesOf } from '../../storage/bytes';
import type { StoredFile } from '../../storage/storage';
import type { FileFormat, FileRow, WantedColumn } from '../format';
import { fileColumn } from './column-types';
import { textOf } from './encoding';
import { csvOptions, type CsvOptions } from './options';
import { profileFile, type FileProfile } from './profile';
import { isQuotedNull, visitRows } from './rows';
import type { CsvRecord } from './scanner';
import { markUnfit, spellingOf } from './spelling';
import { warningsOf } from './warnings';

/** A row without these needs no escaping and has no NUL. */
const DELICATE = /[\\\t\n\r\0]/;
const DELICATE_BESIDE_TABS = /[\\\0]/;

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
      read: (wanted, { isPage = false } = {}) =>
        batchesOf(file, profile, options, rowReader(file.name, profile, options, wanted, isPage), request.signal),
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
  { layout, encoding, leftOut }: FileProfile,
  options: CsvOptions,
  rowOf: (record: CsvRecord) => FileRow,
  signal?: AbortSignal,
): AsyncGenerator<FileRow[]> {
  if (!layout) return;
  const batch: FileRow[] = [];
  const pass = visitRows(file.name, textOf(bytesOf(file, signal), encoding), layout, options, (record) => {
    if (!leftOut.has(record.line)) batch.push(rowOf(record));
  });
  try {
    while (!(await pass.next()).done) yield batch.splice(0);
  } finally {
    await pass.return(undefined);
  }
}

function rowReader(
  file: string,
  profile: FileProfile,
  options: CsvOptions,
  wanted: WantedColumn[],
  isPage: boolean,
): (record: CsvRecord) => FileRow {
  const tabbed = profile.layout?.delimiter === '\t';
  const outputs = wanted.map((field, at) => {
    const index = profile.columns.findIndex(({ name }) => name === field.name);
    const column = profile.columns[index];
    if (!column) throw new Error(`${file} has no column "${field.name}".`);
    const { isText, convert, expected, remedy } = spellingOf(file, field, column, profile, options, isPage);
    return { at, index, isText, convert, expected, remedy };
  });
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
