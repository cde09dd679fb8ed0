/** The texts that a workbook's cells refer to by number. There can be one for every cell, so memory holds only some. */
import { PrivateFile } from '../../../common/private-file';

const PAGE_CHARACTERS = 4096;
/** What a string costs beside its characters. */
const OVERHEAD = 24;
/** So many pages stay in memory for good, and so many of the others while they are in use. */
const [RESIDENT_PAGES, CACHED_PAGES] = [1536, 32];

const closing = new FinalizationRegistry<PrivateFile>((file) => file.discard());

export class SharedStrings {
  /** Of each page, its first string's number. */
  private readonly firsts = [0];
  private readonly resident: string[][] = [];
  /** Where each further page starts in the file, and where the last one ends. */
  private readonly offsets = [0];
  private readonly cached = new Map<number, string[]>();
  private filling: string[] = [];
  private filled = 0;
  private held = 0;
  private readonly file = new PrivateFile("a workbook's texts");

  add(text: string): void {
    this.filling.push(text);
    this.filled += text.length + OVERHEAD;
    if (this.filled < PAGE_CHARACTERS) return;
    // The copy also frees the pieces of XML that the strings were cut from.
    const page = JSON.stringify(this.filling);
    this.held += this.filled;
    if (this.held <= RESIDENT_PAGES * PAGE_CHARACTERS) this.resident.push(JSON.parse(page) as string[]);
    else this.spill(Buffer.from(page));
    this.firsts.push((this.firsts.at(-1) ?? 0) + this.filling.length);
    this.filling = [];
    this.filled = 0;
  }

  get(index: number): string | undefined {
    const { firsts } = this;
    let [low, high] = [0, firsts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((firsts[middle] ?? 0) <= index) low = middle;
      else high = middle - 1;
    }
    const page =
      low === firsts.length - 1 ? this.filling : (this.resident[low] ?? this.spilled(low - this.resident.length));
    return page[index - (firsts[low] ?? 0)];
  }

  private spill(page: Buffer): void {
    if (this.file.size === 0) closing.register(this, this.file);
    this.file.append(page);
    this.offsets.push(this.file.size);
  }

  private spilled(number: number): string[] {
    let page = this.cached.get(number);
    if (page) return page;
    const [start = 0, end = 0] = this.offsets.slice(number, number + 2);
    const bytes = this.file.read(start, end);
    page = JSON.parse(bytes.toString()) as string[];
    if (this.cached.size >= CACHED_PAGES) this.cached.clear();
    // A page with a long text would take the room of many.
    if (bytes.length <= 16 * PAGE_CHARACTERS) this.cached.set(number, page);
    return page;
  }
}
