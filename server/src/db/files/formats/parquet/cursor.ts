import { crc32 } from 'node:zlib';
import type { ColumnMetaData, PageHeader } from 'hyparquet';
import type { StoredFile } from '../../storage/storage';
import { Damage, readRange } from './footer';
import { parquetHeader } from './hyparquet.js';
import { decodeDictionary, decodePage, readerOf, type Leaf, type Page, type Raw, type Values } from './pages';
import type { Text } from './scalars';
import type { Spans } from './spans';

/** A page's header can hold its least and greatest values. */
const HEADER_SIZES = [1024, 64 * 1024, 16 * 2 ** 20];
/** What a decoded entry takes beside its bytes. */
const ENTRY_BYTES = 8;
/** So many of a dictionary's values are converted only once. */
const KEPT_TEXTS = 4096;

export interface Reading {
  file: StoredFile;
  /** How many bytes to fetch at a time. */
  window: number;
  /** Counts bytes that are now held, or with a minus sign let go. Throws past the limit. */
  hold(bytes: number): void;
}

type HeldPage = Page & { bytes: number };
const NO_PAGE: HeldPage = { count: 0, values: [], indexed: false, bytes: 0 };

function rawAt(values: Values, index: number): Raw {
  const { span } = values as Partial<Spans>;
  return span ? span(index) : ((values as ArrayLike<Raw>)[index] as Raw);
}

/** Walks one column of one row group, and holds only the pages of the rows at hand. */
export class Cursor<T = Text> {
  private position: number;
  private readonly end: number;
  private fetched: Buffer = Buffer.alloc(0);
  private unread: number;
  private page = NO_PAGE;
  private readonly queue: HeldPage[] = [];
  private entry = 0;
  private value = 0;
  private rowsBegun = 0;
  private dictionary: Values = [];
  private texts: (T | undefined)[] = [];

  constructor(
    private readonly reading: Reading,
    private readonly leaf: Leaf,
    private readonly chunk: ColumnMetaData,
    private readonly text: (raw: Raw) => T,
  ) {
    const offsets = [chunk.dictionary_page_offset, chunk.data_page_offset].map(Number).filter((offset) => offset > 0);
    this.position = Math.min(...offsets);
    this.end = this.position + Number(chunk.total_compressed_size);
    this.unread = Number(chunk.num_values);
    if (!(this.end <= reading.file.size) || chunk.type !== leaf.element.type)
      throw new Damage('the footer does not describe the column');
  }

  /** Reads on until more than `done` rows are whole, and says how many are. */
  async rowsAfter(done: number): Promise<number> {
    for (;;) {
      // A list can go on in the next page.
      const whole = this.rowsBegun - (this.leaf.repetition > 0 && this.unread > 0 ? 1 : 0);
      if (whole > done) return whole;
      if (this.unread <= 0) throw new Damage('it has too few values');
      await this.readPage();
    }
  }

  get finished(): boolean {
    return this.unread === 0 && !this.hasEntry();
  }

  /** How much of the path to the next entry is there. */
  definition(): number {
    if (!this.hasEntry()) throw new Damage('it has too few values');
    return this.page.definitions?.[this.entry] ?? 0;
  }

  /** Which list the next entry continues; 0 for none. */
  repetition(): number {
    return this.hasEntry() ? (this.page.repetitions?.[this.entry] ?? 0) : 0;
  }

  /** Takes an entry, which is null unless it has a value. */
  next(): T | null {
    const definition = this.definition();
    this.entry++;
    if (definition < this.leaf.definition) return null;
    const raw = rawAt(this.page.values, this.value++);
    if (!this.page.indexed) return this.text(raw);
    const place = raw as number;
    if (place >= this.dictionary.length) throw new Damage('a value is not in its dictionary');
    if (place >= this.texts.length) return this.text(rawAt(this.dictionary, place));
    return (this.texts[place] ??= this.text(rawAt(this.dictionary, place)));
  }

  private hasEntry(): boolean {
    while (this.entry >= this.page.count) {
      this.reading.hold(-this.page.bytes);
      this.page = this.queue.shift() ?? NO_PAGE;
      this.entry = this.value = 0;
      if (this.page === NO_PAGE) return false;
    }
    return true;
  }

  private async readPage(): Promise<void> {
    this.hasEntry();
    const header = await this.readHeader();
    const { compressed_page_size: stored, uncompressed_page_size: size } = header;
    const count =
      (header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header)?.num_values ?? 0;
    const isDictionary = header.type === 'DICTIONARY_PAGE';
    if (!(stored >= 0 && size >= 0 && count >= 0 && stored <= this.end - this.position + this.fetched.length))
      throw new Damage('a page is not of its stated size');
    if (count > (isDictionary ? size * 8 : this.unread)) throw new Damage('it has too many values');
    let bytes = 0;
    const reserve = (more: number): void => {
      bytes += more;
      this.reading.hold(more);
    };
    reserve(Math.max(size, stored) + count * ENTRY_BYTES);
    await this.fetch(stored);
    const body = this.fetched.subarray(0, stored);
    this.fetched = this.fetched.subarray(stored);
    if (header.crc !== undefined && crc32(body) !== header.crc >>> 0) throw new Damage('a checksum is wrong');
    if (isDictionary) {
      this.dictionary = decodeDictionary(body, header, this.leaf, this.chunk.codec);
      this.texts = new Array<T | undefined>(Math.min(count, KEPT_TEXTS));
    } else if (header.type !== 'INDEX_PAGE') {
      const page = decodePage(body, header, this.leaf, this.chunk.codec, reserve);
      this.queue.push({ ...page, bytes });
      this.unread -= count;
      this.rowsBegun += page.repetitions?.reduce((rows, level) => (level === 0 ? rows + 1 : rows), 0) ?? count;
    }
  }

  private async readHeader(): Promise<PageHeader> {
    for (const size of HEADER_SIZES) {
      await this.fetch(size);
      const reader = readerOf(this.fetched);
      try {
        const header = parquetHeader(reader);
        this.fetched = this.fetched.subarray(reader.offset);
        return header;
      } catch {
        // Its length is known only once it has been read.
      }
    }
    throw new Damage("a page's header can't be decoded");
  }

  /** Has at least so many bytes at hand, or all that are left. */
  private async fetch(length: number): Promise<void> {
    const missing = length - this.fetched.length;
    if (missing <= 0 || this.position >= this.end) return;
    const end = Math.min(this.position + Math.max(missing + 1024, this.reading.window), this.end);
    const more = await readRange(this.reading.file, this.position, end);
    this.fetched = this.fetched.length === 0 ? more : Buffer.concat([this.fetched, more]);
    this.position = end;
  }
}
