import { Failure } from '../../../../protocol/failure';
import type { StoredFile } from '../../storage/storage';
import { utf8Of } from './bytes';
import { isStorable, NotJson, Scanner, TooDeep, type Member } from '../json-scanner';
import { Shape } from './shape';
import { LineSplitter, MAX_RECORD_BYTES, tooDeep, ValueSplitter, type RecordText } from './splitters';

export type Unit = 'line' | 'row';

/** As many as a table can have columns. */
const MAX_KEYS = 1600;
/** A shape pays for itself after so many records with the same keys, unless they are very many. */
const SHAPE = { records: 1000, keys: 100 };

/** Spark and BigQuery name their JSON Lines `.json`, so there the first lines decide. */
export async function unitOf(file: StoredFile, signal?: AbortSignal): Promise<Unit> {
  if (!/\.json(\.gz)?$/i.test(file.name)) return 'line';
  let head = '';
  let breaks = 0;
  for await (const chunk of utf8Of(file, signal)) {
    const text = head === '' ? chunk.toString('latin1').trimStart() : chunk.toString('latin1');
    if (head === '' && text !== '' && text[0] !== '{') return 'row';
    head += text;
    breaks += text.split('\n', 3).length - 1;
    if (breaks >= 2 || head.length > MAX_RECORD_BYTES) break;
  }
  const [first = ''] = head.split('\n', 1);
  try {
    new Scanner().flawOf(first);
    return 'line';
  } catch {
    return 'row';
  }
}

export async function* recordsOf(file: StoredFile, unit: Unit, signal?: AbortSignal): AsyncGenerator<RecordText[]> {
  const splitter = unit === 'line' ? new LineSplitter(file.name) : new ValueSplitter(file.name);
  for await (const chunk of utf8Of(file, signal)) yield splitter.push(chunk);
  yield splitter.end();
}

/** Splits records into members, and numbers the keys in the order that they first appear. */
export class RecordParser {
  readonly keys: string[] = [];
  /** The number of each member's key, for the record that was parsed last. */
  readonly numbers: number[] = [];
  private readonly scanner = new Scanner();
  private readonly numberOf = new Map<string, number>();
  private lastKeys: string[] = [];
  private repeats = 0;
  private shape: Shape | undefined;

  constructor(
    private readonly name: string,
    private readonly unit: Unit,
  ) {}

  /** The record's members, or why it has none. */
  parse({ line, text, decoded }: RecordText): Member[] | string {
    let members = decoded ? this.shape?.members(text) : undefined;
    if (members) return members;
    try {
      members = this.scanner.members(text);
    } catch (error) {
      const place = `${this.name}, ${this.unit} ${line}`;
      if (error instanceof TooDeep) throw tooDeep(place);
      if (!(error instanceof NotJson)) throw error;
      if (this.unit === 'line') return `The line is not valid JSON: ${error.message}.`;
      if (text === '') throw new Failure(`${place} is missing after a comma. Remove the comma.`);
      // With no line ends to go by, one reject could hide any number of rows.
      throw new Failure(`${place} is not valid JSON: ${error.message}. Correct the file, or export it again.`);
    }
    if (!decoded) return `The ${this.unit} is not valid UTF-8.`;
    if (!members) return `The ${this.unit} is not a JSON object.`;
    if (!this.hasLastKeys(members)) return this.number(members);
    if (++this.repeats === SHAPE.records && this.lastKeys.length <= SHAPE.keys) this.shape = new Shape(this.lastKeys);
    return members;
  }

  private hasLastKeys(members: Member[]): boolean {
    for (let index = 0; index < members.length; index++) if (members[index]?.key !== this.lastKeys[index]) return false;
    return true;
  }

  private number(members: Member[]): Member[] | string {
    const keys = members.map(({ key }) => key);
    if (new Set(keys).size < keys.length) return `The ${this.unit} has the same key twice.`;
    if (!keys.every((key) => this.numberOf.has(key) || isStorable(key)))
      return `The ${this.unit} has a key with a NUL character or half a surrogate pair.`;
    keys.forEach((key, index) => (this.numbers[index] = this.numberOf.get(key) ?? this.add(key)));
    this.lastKeys = keys;
    this.repeats = 0;
    this.shape = undefined;
    return members;
  }

  private add(key: string): number {
    if (this.keys.length === MAX_KEYS) {
      throw new Failure(
        `${this.name} has more than ${MAX_KEYS.toLocaleString('en')} different keys, which is the limit for a table. ` +
          'Put the keys that vary inside one nested object.',
      );
    }
    // A copy, since a slice would keep its whole record in memory.
    const own = Buffer.from(key).toString();
    this.numberOf.set(own, this.keys.length);
    return this.keys.push(own) - 1;
  }
}
