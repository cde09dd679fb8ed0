import type { Database, SQLiteValue, Statement } from 'node-sqlite3-wasm';
import type { FieldMetadata } from '../../catalog/metadata';
import { Failure } from '../../protocol/failure';
import { copyLine } from '../copy-text';
import type { Value } from '../session';
import type { RejectedRow } from '../source';
import { valueName } from './read-statement';
import { asType, exactValue, flawOf, shownValue } from './values';

const BATCH_CHARACTERS = 128 * 1024;

export interface CursorRequest {
  statement: string;
  fields: FieldMetadata[];
  /** The names of the fields that identify a rejected row. */
  key: string[];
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
      if (values.every((value) => value !== undefined)) {
        batch.lines += copyLine(values);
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
    const { characters, fields } = this.request;
    if (characters !== undefined) {
      const shown = shownValue(stored);
      return shown && [...shown.slice(0, 2 * characters)].slice(0, characters).join('');
    }
    const [text, field] = [exactValue(stored), fields[index]];
    if (typeof text !== 'string' || !field) return text;
    const value = asType(field.targetType, stored, text);
    if (value !== undefined) return value;
    throw new Failure(
      `"${field.name}" got a value that is no ${field.targetType} after its type was chosen. Run this again.`,
    );
  }

  private rejectOf(stored: SQLiteValue[], values: (Value | undefined)[]): RejectedRow {
    const { fields, key } = this.request;
    const flawed = values.indexOf(undefined);
    const shown = stored.map(shownValue);
    const places = key.map((name) => fields.findIndex((field) => field.name === name));
    const keyValues = places.map((place) => values[place]);
    const shownKey = places.map((place) => shown[place] ?? 'NULL');
    return {
      kind: 'ugly',
      position: key.length > 0 ? `(${key.join(', ')}) = (${shownKey.join(', ')})` : `row ${this.position}`,
      field: fields[flawed]?.name,
      reason: flawOf(stored[flawed] ?? null),
      raw: copyLine(shown).slice(0, -1),
      values: fields.flatMap(({ name }, at) => (values[at] === undefined ? [] : [[name, values[at]] as const])),
      key: key.length > 0 && keyValues.every((value) => value !== undefined) ? keyValues : undefined,
    };
  }
}
