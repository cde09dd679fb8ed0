import { Failure } from '../../../protocol/failure';
import { copyLine, copyValue } from '../../common/copy-text';
import { FILE_FIELD, LINE_FIELD } from '../../common/metadata';
import type { Value } from '../../common/session';
import type { ReadRequest, RejectedRow } from '../../common/source';
import { WITHHELD } from '../../common/withheld';
import type { FileRow, FileTable, LineEnding, WantedColumn } from '../formats/format';
import type { Member } from './members';

/** A value without these needs no escaping and has no NUL. */
const DELICATE = /[\\\t\n\r\0]/;
const SHOWN_CHARACTERS = 80;
const [ABSENT, LINE, FILE] = [-1, -2, -3];

interface Output {
  name: string;
  /** Among the wanted columns, or else what stands in for one. */
  index: number;
}

/** Turns one file's rows into lines for COPY, or into rejects. */
export class RowWriter {
  /** What to ask of the file. */
  readonly wanted: WantedColumn[] = [];
  private readonly outputs: Output[];
  private readonly file: string;

  constructor(
    { file, columns }: Member,
    private readonly table: Pick<FileTable, 'unit' | 'place'>,
    isSet: boolean,
    private readonly request: ReadRequest,
  ) {
    this.file = file.name;
    const { wantedTypes = {} } = request.files ?? {};
    this.outputs = request.fields.map(({ name, targetType }) => {
      const column = columns.get(name);
      const added = isSet && name === FILE_FIELD ? FILE : isSet && name === LINE_FIELD ? LINE : ABSENT;
      if (!column) return { name, index: added };
      if (column.refusal !== undefined) {
        throw new Failure(
          `${file.name}: the field "${name}" cannot be loaded. ${column.refusal} Set it to false under "fields".`,
        );
      }
      const declaredType = Object.hasOwn(wantedTypes, name) ? wantedTypes[name] : undefined;
      const wanted = { name: column.name, targetType, declaredType, isWithheld: this.isWithheld({ name }) };
      return { name, index: this.wanted.push(wanted) - 1 };
    });
  }

  /** Undefined unless each line begins with the wanted values. */
  ending(): LineEnding | undefined {
    const { wanted, outputs, request } = this;
    const added = outputs.slice(wanted.length);
    if (request.page || wanted.length === 0 || added.some(({ index }) => index >= 0)) return undefined;
    if (added.length === 0 && !request.files?.positions) return () => '\n';
    const constants = added.map(({ index }) =>
      index === LINE ? undefined : copyValue(index === FILE ? this.file : null),
    );
    return (line) => {
      let ending = '';
      for (const constant of constants) ending += `\t${constant ?? line}`;
      return ending + this.lineEnd({ line });
    };
  }

  /** Empty for a row that is rejected. */
  line(row: FileRow): string {
    if (row.broken) return this.reject(row, { kind: 'bad', reason: row.broken.reason });
    const unfit = row.unfit?.index;
    let line = '';
    for (const output of this.outputs) {
      if (output.index === unfit) return this.rejectValue(row, output);
      let value = this.valueOf(output, row);
      if (value === null || ((!row.isPlain || output.index === FILE) && DELICATE.test(value))) {
        if (value?.includes('\0')) return this.rejectValue(row, output);
        value = copyValue(value);
      }
      line += output === this.outputs[0] ? value : `\t${value}`;
    }
    return line + this.lineEnd(row);
  }

  private lineEnd(row: Pick<FileRow, 'line'>): string {
    return this.request.files?.positions ? `\t${copyValue(this.position(row))}\n` : '\n';
  }

  /** For a page. A bad row's values may have slipped into another field's place, so only its fault is shown. */
  shown(row: FileRow, characters: number): string {
    const values = this.outputs.map((output, index) => {
      if (row.broken) return index === 0 ? `(${this.table.unit} ${row.line}: ${row.broken.reason})` : null;
      const text = this.valueOf(output, row);
      return text && [...text.slice(0, 2 * characters)].slice(0, characters).join('').replaceAll('\0', '\ufffd');
    });
    return copyLine(values);
  }

  private valueOf({ index }: Output, row: FileRow, values = row.values): Value {
    if (index >= 0) return values[index] ?? null;
    return index === ABSENT ? null : index === LINE ? String(row.line) : this.file;
  }

  /** Undefined for one that does not fit. */
  private fittingValue(output: Output, row: FileRow): Value | undefined {
    const { index } = output;
    return index === row.unfit?.index || row.unfit?.others?.includes(index) ? undefined : this.valueOf(output, row);
  }

  private rejectValue(row: FileRow, output: Output): string {
    const value = this.valueOf(output, row) ?? '';
    const shown = this.isWithheld(output) ? 'The value' : `"${value.slice(0, SHOWN_CHARACTERS)}"`;
    const reason =
      value.includes('\0') || !row.unfit
        ? 'The value has a NUL character, which PostgreSQL cannot store.'
        : `${shown} is not ${row.unfit.expected}.${row.unfit.remedy ? ` ${row.unfit.remedy}` : ''}`;
    const values = this.outputs.flatMap((each) => {
      const read = this.fittingValue(each, row);
      return read === undefined || this.isWithheld(each) ? [] : [[each.name, read] as const];
    });
    return this.reject(row, { kind: 'ugly', field: output.name, reason, key: this.keyOf(row), values });
  }

  private reject(row: FileRow, fault: Omit<RejectedRow, 'position' | 'raw'>): string {
    const { rejects } = this.request;
    if (!rejects) throw new Failure(`${this.position(row)}: ${fault.reason}`);
    rejects.add({ ...fault, position: this.position(row), raw: this.rawOf(row) });
    return '';
  }

  /** A key that the target has yet to convert may not survive that, so it does not count as known. */
  private keyOf(row: FileRow): Value[] | undefined {
    const { rejects, files, fields } = this.request;
    const key = (rejects?.key ?? []).map((name) => {
      const index = fields.findIndex((field) => field.name === name);
      const [output, type] = [this.outputs[index], fields[index]?.targetType];
      const converted =
        files !== undefined && Object.hasOwn(files.wantedTypes, name) && files.wantedTypes[name] !== type;
      return output && !converted ? this.fittingValue(output, row) : undefined;
    });
    return key.every((value): value is Value => value !== undefined && !value?.includes('\0')) ? key : undefined;
  }

  private rawOf(row: FileRow): string {
    const withholds = !!this.request.files?.withheld.length;
    if (row.broken) return withholds ? WITHHELD : row.broken.raw;
    if (!withholds && row.raw !== undefined) return row.raw;
    const shown = this.outputs.filter((output) => !this.isWithheld(output));
    return JSON.stringify(Object.fromEntries(shown.map((it) => [it.name, this.valueOf(it, row, row.written)])));
  }

  private isWithheld({ name }: Pick<Output, 'name'>): boolean {
    return this.request.files?.withheld.includes(name) ?? false;
  }

  private position({ line }: Pick<FileRow, 'line'>): string {
    return `${this.table.place ?? this.file}, ${this.table.unit} ${line}`;
  }
}
