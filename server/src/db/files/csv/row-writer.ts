import { Failure } from '../../../protocol/failure';
import { copyLine, copyValue } from '../../common/copy-text';
import { FILE_FIELD, LINE_FIELD } from '../../common/metadata';
import type { Value } from '../../common/session';
import type { ReadRequest, RejectedRow } from '../../common/source';
import { WITHHELD } from '../../common/withheld';
import type { Described, Member } from './describe';
import type { CsvOptions } from './options';
import { isQuotedNull } from './rows';
import { hasNul, type CsvRecord } from './scanner';
import { spellingOf, type Spelling } from './spelling';

/** A row without these needs no escaping and has no NUL. */
const DELICATE = /[\\\t\n\r\0]/;
const DELICATE_BESIDE_TABS = /[\\\0]/;
const SHOWN_CHARACTERS = 80;
const [ABSENT, LINE, FILE] = [-1, -2, -3];

interface Output extends Spelling {
  name: string;
  /** The column in the file, or else what stands in for one. */
  index: number;
}

/** Turns one file's rows into lines for COPY, or into rejects. */
export class RowWriter {
  private readonly outputs: Output[];
  private readonly tabbed: boolean;
  private readonly options: CsvOptions;
  private readonly file: string;

  constructor(
    member: Member,
    { isSet, options }: Described,
    private readonly request: ReadRequest,
  ) {
    this.file = member.file.name;
    this.tabbed = member.profile.layout?.delimiter === '\t';
    this.options = options;
    this.outputs = request.fields.map((field) => {
      const { name } = field;
      const column = member.columns.get(name);
      const added = isSet && name === FILE_FIELD ? FILE : isSet && name === LINE_FIELD ? LINE : ABSENT;
      const { isText, convert, expected, remedy }: Spelling = column
        ? spellingOf(field, column, member, options, request)
        : { isText: true };
      return {
        name,
        index: column ? member.profile.columns.indexOf(column) : added,
        isText,
        convert,
        expected,
        remedy,
      };
    });
  }

  /** Empty for a row that is rejected. */
  line(row: CsvRecord): string {
    if (row.broken !== undefined) return this.reject(row, { kind: 'bad', reason: row.broken });
    const delicate = (this.tabbed && !row.quoted ? DELICATE_BESIDE_TABS : DELICATE).test(row.raw);
    let line = '';
    for (const output of this.outputs) {
      const value = this.valueOf(output, row);
      if (value === undefined || (delicate && value !== null && hasNul(value))) return this.rejectValue(row, output);
      const written = value === null || delicate || output.index === FILE ? copyValue(value) : value;
      line += output === this.outputs[0] ? written : `\t${written}`;
    }
    return this.request.files?.positions ? `${line}\t${copyValue(this.position(row))}\n` : `${line}\n`;
  }

  /** For a page. A bad row's values may have slipped into another field's place, so only its fault is shown. */
  shown(row: CsvRecord, characters: number): string {
    const values = this.outputs.map((output, index) => {
      if (row.broken !== undefined) return index === 0 ? `(line ${row.line}: ${row.broken})` : null;
      const value = this.valueOf(output, row);
      const text = value === undefined ? this.writtenValue(output, row) : value;
      return text && [...text.slice(0, 2 * characters)].slice(0, characters).join('').replaceAll('\0', '\ufffd');
    });
    return copyLine(values);
  }

  private writtenValue({ index }: Output, row: CsvRecord): Value {
    if (index >= 0) return row.values[index] ?? null;
    return index === ABSENT ? null : index === LINE ? String(row.line) : this.file;
  }

  private valueOf(output: Output, row: CsvRecord): Value | undefined {
    const value = this.writtenValue(output, row);
    if (value === null || output.isText) return value;
    const text = value.trim();
    if (text === '' || isQuotedNull(row, output.index, this.options)) return null;
    return output.convert ? output.convert(text) : text;
  }

  private rejectValue(row: CsvRecord, output: Output): string {
    const value = this.writtenValue(output, row) ?? '';
    const shown = this.isWithheld(output) ? 'The value' : `"${value.slice(0, SHOWN_CHARACTERS)}"`;
    const reason = hasNul(value)
      ? 'The value has a NUL character, which PostgreSQL cannot store.'
      : `${shown} is not ${output.expected}.${output.remedy ? ` ${output.remedy}` : ''}`;
    const values = this.outputs.flatMap((each) => {
      const read = this.valueOf(each, row);
      return read === undefined || this.isWithheld(each) ? [] : [[each.name, read] as const];
    });
    return this.reject(row, { kind: 'ugly', field: output.name, reason, key: this.keyOf(row), values });
  }

  private reject(row: CsvRecord, fault: Omit<RejectedRow, 'position' | 'raw'>): string {
    const { rejects } = this.request;
    if (!rejects) throw new Failure(`${this.position(row)}: ${fault.reason}`);
    rejects.add({ ...fault, position: this.position(row), raw: this.rawOf(row) });
    return '';
  }

  /** A key that the target has yet to convert may not survive that, so it does not count as known. */
  private keyOf(row: CsvRecord): Value[] | undefined {
    const { rejects, files, fields } = this.request;
    const key = (rejects?.key ?? []).map((name) => {
      const index = fields.findIndex((field) => field.name === name);
      const [output, type] = [this.outputs[index], fields[index]?.targetType];
      const converted =
        files !== undefined && Object.hasOwn(files.wantedTypes, name) && files.wantedTypes[name] !== type;
      return output && !converted ? this.valueOf(output, row) : undefined;
    });
    return key.every((value): value is Value => value !== undefined && !hasNul(value ?? '')) ? key : undefined;
  }

  private rawOf(row: CsvRecord): string {
    if (!this.request.files?.withheld.length) return row.raw;
    if (row.broken !== undefined) return WITHHELD;
    const shown = this.outputs.filter((output) => !this.isWithheld(output));
    return JSON.stringify(Object.fromEntries(shown.map((output) => [output.name, this.writtenValue(output, row)])));
  }

  private isWithheld({ name }: Output): boolean {
    return this.request.files?.withheld.includes(name) ?? false;
  }

  private position({ line }: CsvRecord): string {
    return `${this.file}, line ${line}`;
  }
}
