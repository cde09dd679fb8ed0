/** Gathers a sheet's cells into records, on which the rules for delimited text can work. */
import type { CsvRecord } from '../csv/scanner';
import { BOOLEAN, FAULTY } from '../csv/traits';
import { damaged } from './archive';
import { dateCell, isoCell, numberCell, UNCALCULATED, type Cell } from './values';
import type { Lookups, Workbook } from './workbook';
import { isTrue, MAX_CHARACTERS, tooLong, unescaped } from './xml';

const MAX_COLUMNS = 16_384;
const [A, Z] = [65, 90];

export interface SheetRecord extends CsvRecord {
  traits: number[];
}

export class RowBuilder {
  /** Those that are complete and not blank. */
  readonly rows: SheetRecord[] = [];
  private row: SheetRecord = { line: 0, values: [], traits: [], raw: '' };
  private column = -1;
  private characters = 0;
  private isBlank = true;

  constructor(
    private readonly workbook: Workbook,
    private readonly lookups: Lookups,
  ) {}

  /** A row or a cell that does not say where it is follows the one before it. */
  begin(number: string | undefined): void {
    const line = number === undefined ? this.row.line + 1 : Number(number);
    if (!Number.isSafeInteger(line) || line <= this.row.line) throw this.damaged('its rows are out of order');
    this.row = { line, values: [], traits: [], raw: '' };
    this.column = -1;
    this.characters = 0;
    this.isBlank = true;
  }

  add(reference?: string, style?: string, type?: string, stored?: string, formula?: string): void {
    const column = reference === undefined ? this.column + 1 : columnOf(reference);
    if (column <= this.column || column >= MAX_COLUMNS) throw this.damaged(`row ${this.row.line} has a misplaced cell`);
    this.column = column;
    const cell = this.cellOf(style, type, stored, formula);
    if (!cell || cell[0] === '') return;
    const { values, traits } = this.row;
    while (values.length < column) {
      values.push(null);
      traits.push(0);
    }
    values.push(cell[0]);
    traits.push(cell[1]);
    this.isBlank &&= cell[0].trim() === '';
    if ((this.characters += cell[0].length) > MAX_CHARACTERS) throw tooLong(this.workbook.archive.file);
  }

  end(): void {
    if (!this.isBlank) this.rows.push(this.row);
  }

  private cellOf(style?: string, type = 'n', stored?: string, formula?: string): Cell | undefined {
    if (formula !== undefined) {
      // A program that can't calculate stores nothing, or a zero.
      const isMissing = type === 'str' ? stored === undefined : !stored;
      if (isMissing || (stored === '0' && type === 'n' && this.workbook.isUncalculated)) {
        return [`=${formula}`, FAULTY | UNCALCULATED];
      }
    }
    if (!stored) return undefined;
    const shown = style === undefined ? this.lookups.styles[0] : this.lookups.styles[Number(style)];
    switch (type) {
      case 'n':
        return !shown || shown === 'number' ? numberCell(stored) : dateCell(stored, shown, this.workbook.is1904);
      case 's': {
        const text = this.lookups.strings.get(Number(stored));
        if (text === undefined) throw this.damaged(`row ${this.row.line} refers to a text that is missing`);
        return [text, 0];
      }
      case 'str':
      case 'inlineStr':
        return [unescaped(stored), 0];
      case 'b':
        return [String(isTrue(stored.trim().toLowerCase())), BOOLEAN];
      case 'd':
        return isoCell(stored, shown ?? 'number');
      case 'e':
        return [stored, FAULTY];
      default:
        throw this.damaged(`row ${this.row.line} has a cell of an unknown type`);
    }
  }

  private damaged(cause: string): Error {
    return damaged(this.workbook.archive.file, cause);
  }
}

/** Counted from 0, of a reference such as `AB12`. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; at < reference.length; at++) {
    const code = reference.charCodeAt(at);
    if (code < A || code > Z) break;
    column = column * 26 + code - A + 1;
  }
  return column - 1;
}

export function columnLetters(column: number): string {
  return (column < 26 ? '' : columnLetters(Math.floor(column / 26) - 1)) + String.fromCharCode(A + (column % 26));
}
