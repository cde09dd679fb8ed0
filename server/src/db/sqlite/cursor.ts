import type { Database, SQLiteValue, Statement } from 'node-sqlite3-wasm';
import { Failure } from '../../protocol/failure';
import { copyLine, copyValue } from '../common/copy-text';
import type { FieldMetadata } from '../common/metadata';
import type { Value } from '../common/session';
import type { RejectedRow } from '../common/source';
import { LargeValue, LargeValues, type StoredValue } from './large-values';
import { valueName } from './read-statement';
import { asType, exactValue, flawOf, LONGEST_LINE, shownValue, SIZE_LIMIT } from './values';

const BATCH_CHARACTERS = 128 * 1024;
/** How much of each value is kept with a reject. */
const REJECTED_CHARACTERS = 100_000;

export interface CursorRequest {
  statement: string;
  fields: FieldMetadata[];
  /** The names of those whose types were chosen while they had no value, and not checked since. */
  blank: string[];
  /** The names of the fields that identify a rejected row. */
  key: string[];
  /** Of the times that have no zone, in a field where others have one. */
  timezone: string;
  /** For a page: values are only shown, and cut to this length. */
  characters?: number;
}

export interface Batch {
  /** In COPY's text format. A large row takes several batches. */
  lines: string;
  rows: number;
  rejects: RejectedRow[];
  done: boolean;
}

/** A value as it is to be sent; undefined for one that can't be. */
type Sent = Value | LargeValue | undefined;

/** One read, handed out in batches of bounded size. */
export class Cursor {
  private readonly statement: Statement;
  private readonly rows: Iterator<Record<string, unknown>>;
  private readonly names: string[];
  private readonly large: LargeValues;
  private position = 0;
  /** What is left of a large row. */
  private pieces: Iterator<string> | undefined;

  constructor(
    database: Database,
    private readonly request: CursorRequest,
  ) {
    this.large = new LargeValues(database);
    this.statement = database.prepare(request.statement);
    this.rows = this.statement.iterate();
    this.names = request.fields.map((_, index) => valueName(index));
  }

  next(): Batch {
    const batch: Batch = { lines: '', rows: 0, rejects: [], done: false };
    let rejected = 0;
    while (batch.lines.length + rejected < BATCH_CHARACTERS) {
      const piece = this.pieces?.next();
      if (piece && !piece.done) {
        batch.lines += piece.value;
        continue;
      }
      this.pieces = undefined;
      const step = this.rows.next();
      if (step.done) return { ...batch, done: true };
      this.position++;
      const stored = this.names.map((name) => this.large.take(step.value[name] as SQLiteValue));
      const values = stored.map((value, index) => this.valueOf(value, index));
      if (values.every(isSmall)) {
        batch.lines += copyLine(values);
        batch.rows++;
      } else if (values.every((value) => value !== undefined) && lengthOf(values) <= LONGEST_LINE) {
        this.pieces = piecesOf(values);
        batch.rows++;
      } else {
        const reject = this.rejectOf(stored, values);
        freeAll(stored);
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

  private valueOf(stored: StoredValue, index: number): Sent {
    const { characters, fields, blank, timezone } = this.request;
    if (characters !== undefined) {
      const shown = shownValue(stored);
      return shown && [...shown.slice(0, 2 * characters)].slice(0, characters).join('');
    }
    const field = fields[index];
    if (stored === null || !field) return null;
    if (blank.includes(field.name)) throw misfit(field);
    if (stored instanceof LargeValue) {
      if (!stored.isStorable) return undefined;
      if (field.targetType === 'text' || (field.targetType === 'bytea' && stored.isBlob)) return stored;
      throw misfit(field);
    }
    const text = exactValue(stored);
    if (typeof text !== 'string') return text;
    const value = asType(field.targetType, stored, text, timezone);
    if (value !== undefined) return value;
    throw misfit(field);
  }

  private rejectOf(stored: StoredValue[], sent: Sent[]): RejectedRow {
    const { fields, key } = this.request;
    const flawed = sent.indexOf(undefined);
    const shown = stored.map((value) => shownValue(value, REJECTED_CHARACTERS)?.slice(0, REJECTED_CHARACTERS) ?? null);
    const places = key.map((name) => fields.findIndex((field) => field.name === name));
    const keyValues = places.map((place) => wholeText(sent[place]));
    const hasKey = key.length > 0 && keyValues.every((value) => value !== undefined);
    // Only without a key is its earlier copy told by its values.
    const values = sent.map((value) => (hasKey && value instanceof LargeValue ? undefined : wholeText(value)));
    const shownKey = places.map((place) => shown[place] ?? 'NULL');
    return {
      kind: 'ugly',
      position: key.length > 0 ? `(${key.join(', ')}) = (${shownKey.join(', ')})` : `row ${this.position}`,
      field: fields[flawed]?.name,
      reason: flawed < 0 ? SIZE_LIMIT : flawOf(stored[flawed] ?? null),
      raw: copyLine(shown).slice(0, -1),
      values: fields.flatMap(({ name }, at) => (values[at] === undefined ? [] : [[name, values[at]] as const])),
      key: hasKey ? keyValues : undefined,
    };
  }
}

function misfit({ name, targetType }: FieldMetadata): Failure {
  return new Failure(`"${name}" got a value that is no ${targetType} after its type was chosen. Run this again.`);
}

function isSmall(value: Sent): value is Value {
  return typeof value === 'string' || value === null;
}

function wholeText(value: Sent): Value | undefined {
  return value instanceof LargeValue ? value.text() : value;
}

function lengthOf(values: (Value | LargeValue)[]): number {
  return values.reduce((sum, value) => sum + (value?.length ?? 0), 0);
}

function* piecesOf(values: (Value | LargeValue)[]): Generator<string> {
  for (const [at, value] of values.entries()) {
    if (value instanceof LargeValue) yield* value.copyText();
    else yield copyValue(value);
    yield at < values.length - 1 ? '\t' : '\n';
  }
  freeAll(values);
}

function freeAll(values: StoredValue[]): void {
  for (const value of values) if (value instanceof LargeValue) value.free();
}
