import { Failure } from '../../../../protocol/failure';
import type { Value } from '../../../common/session';
import type { StoredFile } from '../../storage/storage';
import type { FileRow, FileTable, InspectRequest, WantedColumn } from '../format';
import { fitFor, markUnfit } from '../fit';
import { RecordParser, recordsOf, unitOf, type Unit } from './records';
import type { Member } from '../json-scanner';
import { KeyTypes } from './types';

/** The characters of a file that count as its start. */
const START = 1_000_000;

export async function inspectJson(file: StoredFile, { whole, signal }: InspectRequest): Promise<FileTable> {
  const unit = await unitOf(file, signal);
  const parser = new RecordParser(file.name, unit);
  const seen: KeyTypes[] = [];
  let rows: number | undefined = 0;
  let characters = 0;
  let firstFault: string | undefined;
  for await (const records of recordsOf(file, unit, signal)) {
    if (!whole && characters > START && seen.length > 0) {
      rows = undefined;
      break;
    }
    rows += records.length;
    for (const record of records) {
      characters += record.text.length;
      const members = parser.parse(record);
      if (typeof members === 'string') firstFault ??= `${unit} ${record.line}: ${members}`;
      else note(members, parser.numbers, seen);
    }
  }
  if (seen.length === 0 && firstFault) {
    throw new Failure(
      `${file.name}, ${firstFault} No ${unit} of the file can be read. ` +
        'Write one object on each line, or one array of objects in a .json file.',
    );
  }
  const columns = parser.keys.map((key, number) => ({ name: nameOf(key), type: 'null', ...seen[number]?.column() }));
  if (new Set(columns.map(({ name }) => name)).size < columns.length)
    throw new Failure(`${file.name} has both an empty key and one named ${nameOf('')}. Rename one of them.`);
  return { columns, rows, unit, read: (wanted) => readRows(file, unit, wanted, signal) };
}

function note(members: Member[], numbers: number[], seen: KeyTypes[]): void {
  for (let position = 0; position < members.length; position++) {
    const number = numbers[position] as number;
    (seen[number] ??= new KeyTypes()).add(members[position] as Member);
  }
}

function nameOf(key: string): string {
  return key || '_unnamed';
}

async function* readRows(
  file: StoredFile,
  unit: Unit,
  wanted: WantedColumn[],
  signal?: AbortSignal,
): AsyncGenerator<FileRow[]> {
  const parser = new RecordParser(file.name, unit);
  const places = new Map(
    wanted.map(({ name, targetType }, index) => [
      name,
      { index, isJson: /^jsonb?$/.test(targetType), isNumeric: targetType === 'numeric', fit: fitFor(targetType) },
    ]),
  );
  const byNumber: ReturnType<typeof places.get>[] = [];
  const nulls: Value[] = wanted.map(() => null);

  const fill = (row: FileRow, members: Member[]): void => {
    while (byNumber.length < parser.keys.length) byNumber.push(places.get(nameOf(parser.keys[byNumber.length] ?? '')));
    for (let position = 0; position < members.length; position++) {
      const { kind, text, escaped, flaw } = members[position] as Member;
      const place = byNumber[parser.numbers[position] as number];
      if (!place || kind === 'null') continue;
      const { index, fit } = place;
      if (kind === 'nested' || escaped !== undefined) row.isPlain = false;
      if (flaw) {
        row.values[index] = escaped ?? text;
        markUnfit(row, index, flaw);
        continue;
      }
      row.values[index] = place.isJson && kind === 'string' ? (escaped ?? `"${text}"`) : text;
      if (!fit || (place.isNumeric && (kind === 'integer' || kind === 'fraction'))) continue;
      if (!fit.test(text)) markUnfit(row, index, fit.expected);
    }
  };

  let rows: FileRow[] = [];
  for await (const records of recordsOf(file, unit, signal)) {
    for (const record of records) {
      const row: FileRow = { line: record.line, values: nulls.slice(), raw: record.text, isPlain: true };
      const members = parser.parse(record);
      if (typeof members === 'string') row.broken = { reason: members, raw: record.text.replaceAll('\0', '\\0') };
      else fill(row, members);
      if (rows.push(row) * wanted.length < 50_000) continue;
      yield rows;
      rows = [];
    }
    if (rows.length > 0) yield rows;
    rows = [];
  }
}
