import type { Database, SQLiteValue, Statement } from 'node-sqlite3-wasm';
import { Failure } from '../../protocol/failure';
import { copyLine } from '../common/copy-text';
import type { FieldMetadata } from '../common/metadata';
import type { Value } from '../common/session';
import type { RejectedRow } from '../common/source';
import { valueName } from './read-statement';
import { asType, exactValue, flawOf, LONGEST_LINE, shownValue, SIZE_LIMIT } from './values';

const BATCH_CHARACTERS = 128 * 1024;
/** How much of each value is kept with a reject. */
const REJECTED_CHARACTERS = 100_000;

export interface CursorRequest {
  statement: string;
  fields: FieldMetadata[];
  /** The names of the fields that identify a rejected row. */
  key: string[];
  /** Of the times that have no zone, in a field where others have one. */
  timezone: string;
  /** For a page: values are only shown, and cut to this length. */
  characters?: number;
}

export interface Batch {
  /** In COPY's text format. */
  lines: string;
  rows: number;
  rejects: RejectedRow[];
  done: boolean;
}

/** One read, handed out in batches of bounded size. */
export class Cursor {
  private readonly statement: Statement;
  private readonly rows: Iterator<Record<string, unknown>>;
  private readonly names: string[];
  private position = 0;

  constructor(
    database: Database,
    private readonly request: CursorRequest,
  ) {
    this.statement = database.prepare(request.statement);
    this.rows = this.statement.iterate();
    this.names = request.fields.map((_, index) => valueName(index));
  }

  next(): Batch {
    const batch: Batch = { lines: '', rows: 0, rejects: [], done: false };
    let rejected = 0;
    while (batch.lines.length + rejected < BATCH_CHARACTERS) {
      const step = this.rows.next();
      if (step.done) return { ...batch, done: true };
      this.position++;
      const stored = this.names.map((name) => step.value[name] as SQLiteValue);
      const values = stored.map((value, index) => this.valueOf(value, index));
      const line = values.every((value) => value !== undefined) ? lineOf(values) : undefined;
      if (line !== undefined) {
        batch.lines += line;
        batch.rows++;
      } else {
        const reject = this.rejectOf(stored, values);
        batch.rejects.push(reject);
        rejected += reject.raw.length + reject.reason.length;
      }
    }
    return batch;
  }

  close(): void {
    try {
      this.statement.finalize();
    } catch {
      // It only repeats the error that ended the read.
    }
  }

  private valueOf(stored: SQLiteValue, index: number): Value | undefined {
    const { characters, fields, timezone } = this.request;
    if (characters !== undefined) {
      const shown = shownValue(stored);
      return shown && [...shown.slice(0, 2 * characters)].slice(0, characters).join('');
    }
    const [text, field] = [exactValue(stored), fields[index]];
    if (typeof text !== 'string' || !field) return text;
    const value = asType(field.targetType, stored, text, timezone);
    if (value !== undefined) return value;
    throw new Failure(
      `"${field.name}" got a value that is no ${field.targetType} after its type was chosen. Run this again.`,
    );
  }

  private rejectOf(stored: SQLiteValue[], values: (Value | undefined)[]): RejectedRow {
    const { fields, key } = this.request;
    const flawed = values.indexOf(undefined);
    const shown = stored.map((value) => shownValue(value)?.slice(0, REJECTED_CHARACTERS) ?? null);
    const places = key.map((name) => fields.findIndex((field) => field.name === name));
    const keyValues = places.map((place) => values[place]);
    const shownKey = places.map((place) => shown[place] ?? 'NULL');
    return {
      kind: 'ugly',
      position: key.length > 0 ? `(${key.join(', ')}) = (${shownKey.join(', ')})` : `row ${this.position}`,
      field: fields[flawed]?.name,
      reason: flawed < 0 ? SIZE_LIMIT : flawOf(stored[flawed] ?? null),
      raw: copyLine(shown).slice(0, -1),
      values: fields.flatMap(({ name }, at) => (values[at] === undefined ? [] : [[name, values[at]] as const])),
      key: key.length > 0 && keyValues.every((value) => value !== undefined) ? keyValues : undefined,
    };
  }
}

/** Undefined for a row that is too large. */
function lineOf(values: Value[]): string | undefined {
  try {
    const line = copyLine(values);
    return line.length > LONGEST_LINE ? undefined : line;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
