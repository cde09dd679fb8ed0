/** Finds the table in a sheet, by the rules for delimited text, and reads its rows. */
import { Failure } from '../../../../protocol/failure';
import type { StoredFile } from '../../storage/storage';
import { fileColumn } from '../csv/column-types';
import type { ColumnProfile } from '../csv/columns';
import { headerOf, namesOf, SAMPLE_RECORDS } from '../csv/header';
import { csvOptions, type CsvOptions } from '../csv/options';
import type { CsvRecord, Place } from '../csv/scanner';
import { markUnfit } from '../csv/spelling';
import { surveyRows, type Pass } from '../csv/survey';
import { FAULTY } from '../csv/traits';
import { warningsOf } from '../csv/warnings';
import type { FileRow, FileTable, InspectRequest, WantedColumn } from '../format';
import { columnLetters, type SheetRecord } from './cells';
import { sheetRows } from './sheet-reader';
import { faultOf, fitOf } from './spelling';
import { openWorkbook, type Sheet, type Workbook } from './workbook';

/** Of a sheet that is not enabled. */
const SURVEYED_ROWS = 1000;

type Batches = (onMerged?: (range: string) => void) => AsyncGenerator<SheetRecord[]>;

interface Layout {
  header?: CsvRecord;
  names: string[];
  /** The empty columns to the left of the table. */
  margin: number;
  /** The first row that can hold data. */
  from: number;
}

export async function inspectSheet(file: StoredFile, request: InspectRequest): Promise<FileTable> {
  const { signal } = request;
  const options = csvOptions(request.options);
  const sheet = chooseSheet(file.name, await openWorkbook(file, signal), request);
  const place: Place = { name: `${file.name}, sheet "${sheet.name}"`, unit: 'row' };
  const batches: Batches = async function* (onMerged) {
    yield* sheetRows(await openWorkbook(file, signal), sheet, signal, onMerged);
  };
  const layout = await layoutOf(place, batches, options, request);
  let seen = 0;
  let merged: string | undefined;
  const noteMerged = (range: string): void => {
    if (Number(/\d+$/.exec(range)?.[0]) >= layout.from) merged ??= range;
  };
  const pass: Pass = async function* (visit) {
    for await (const batch of batches(noteMerged)) {
      for (const record of recordsUnder(layout, batch, options)) visit(record);
      seen += batch.length;
      yield;
    }
  };
  const goesOn = (): boolean => request.whole || seen < SURVEYED_ROWS;
  const survey = await (await surveyRows(layout, pass, goesOn, { ...request, options })).finish(place, pass);
  return {
    columns: survey.columns.flatMap((column, index) => {
      const heading = layout.header?.values[index];
      const isKept = !layout.header || heading?.trim() || column.filled > 0;
      return isKept ? fileColumn(column, heading, survey, options) : [];
    }),
    rows: survey.rows,
    unit: place.unit,
    place: place.name,
    summary: `sheet ${JSON.stringify(sheet.name)}, ${layout.header ? `header in row ${layout.header.line}` : 'no header'}`,
    warnings: (wanted) => [
      ...warningsOf(place, survey, wanted),
      ...(merged ? [`${place.name} has merged cells, such as ${merged}. Only the first of them holds the value.`] : []),
    ],
    read(wanted, { isPage = false } = {}) {
      const rowOf = rowReader(place, survey.columns, options, wanted, isPage);
      return (async function* () {
        for await (const batch of batches()) {
          const records = recordsUnder(layout, batch, options).filter(({ line }) => !survey.leftOut.has(line));
          if (records.length > 0) yield records.map(rowOf);
        }
      })();
    },
  };
}

function chooseSheet(file: string, { sheets }: Workbook, { part, options }: InspectRequest): Sheet {
  const name = part ?? [options.sheet].flat()[0];
  const fitting = sheets.filter((it) =>
    name === undefined ? !it.isHidden : it.name.toLowerCase() === name.toLowerCase(),
  );
  const sheet = fitting.length === 1 ? fitting[0] : fitting.find((it) => it.name === name);
  if (sheet) return sheet;
  const values = sheets.map((it) => it.name);
  const cause = name === undefined ? 'has several sheets' : `has no sheet "${name}"`;
  const listed = values.map((it) => (it !== it.trim() || it.includes(',') ? JSON.stringify(it) : it));
  throw new Failure(`${file} ${cause}. Set the option "sheet" to one of: ${listed.join(', ')}.`, {
    detail: { code: 'option-needed', option: 'sheet', values },
  });
}

async function layoutOf(place: Place, batches: Batches, options: CsvOptions, request: InspectRequest): Promise<Layout> {
  let sample: SheetRecord[] = [];
  for await (const batch of batches()) {
    sample = [...sample, ...batch.filter(({ line }) => line >= (options.headerRow ?? 0))].slice(0, SAMPLE_RECORDS);
    if (sample.length === SAMPLE_RECORDS) break;
  }
  const found = headerOf(place, boxed(sample).records, options, request.withheld);
  if (!found) return { names: [], margin: 0, from: Infinity };
  // A title can begin further left than its table, or end further right.
  const {
    margin,
    records: [first = found],
  } = boxed(sample.filter(({ line }) => line >= found.line));
  if (options.headerRow === 0) return { names: namesOf(first.values.map(() => null)), margin, from: first.line };
  return { header: first, names: namesOf(first.values), margin, from: first.line + 1 };
}

/** The records as a spreadsheet would write them to CSV: all as wide as the columns in use. */
function boxed(sample: SheetRecord[]): { margin: number; records: CsvRecord[] } {
  const margin = Math.min(...sample.map(({ values }) => values.findIndex((value) => value !== null)));
  const length = Math.max(...sample.map(({ values }) => values.length)) - margin;
  const records = sample.map((record) => {
    const values = Array.from({ length }, (_, index) => record.values[margin + index] ?? null);
    return { line: record.line, values, raw: values.join() };
  });
  return { margin, records };
}

/** Cuts them to the table's columns, and sets `broken` on a bad one. */
function recordsUnder(layout: Layout, batch: SheetRecord[], { nullValues }: CsvOptions): SheetRecord[] {
  const { margin, from, names, header } = layout;
  const records = batch.filter(({ line }) => line >= from);
  const isOutside = (value: string | null, at: number): boolean =>
    (at < margin || at >= margin + names.length) && !!value?.trim();
  for (const record of records) {
    if (margin > 0 || record.values.length > names.length) {
      const outside = record.values.findIndex(isOutside);
      if (outside >= 0) {
        record.broken = `The row has a value in column ${columnLetters(outside)}, which has no heading.`;
        continue;
      }
      record.values = record.values.slice(margin, margin + names.length);
      record.traits = record.traits.slice(margin);
    }
    const { values } = record;
    if (names.length > 1 && header?.values.every((heading, at) => heading === (values[at] ?? null))) {
      record.broken = 'The row repeats the header.';
    } else if (nullValues.length > 0)
      record.values = values.map((it) => (it !== null && nullValues.includes(it) ? null : it));
  }
  return records;
}

function rowReader(
  place: Place,
  columns: ColumnProfile[],
  options: CsvOptions,
  wanted: WantedColumn[],
  isPage: boolean,
): (record: SheetRecord) => FileRow {
  const outputs = wanted.map((field, at) => {
    const index = columns.findIndex(({ name }) => name === field.name);
    const column = columns[index];
    if (!column) throw new Error(`${place.name} has no column "${field.name}".`);
    return { at, index, fit: fitOf(place.name, field, column, options, isPage) };
  });
  return ({ line, values, traits, broken }) => {
    if (broken !== undefined) return { line, values: [], broken: { reason: broken, raw: JSON.stringify(values) } };
    const row: FileRow = { line, values: new Array<null>(outputs.length) };
    for (const { at, index, fit } of outputs) {
      const value = values[index] ?? null;
      row.values[at] = value;
      if (value === null) continue;
      const own = traits[index] ?? 0;
      const read = own & FAULTY ? faultOf(own) : fit ? fit(value, own) : value;
      if (read !== null && typeof read === 'object') markUnfit(row, at, read);
      else row.values[at] = read;
    }
    return row;
  };
}
