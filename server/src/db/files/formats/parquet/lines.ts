/** Writes a batch of rows as COPY's text, and takes those back that have something wrong in them. */
import { CopyBuffer, NEWLINE, TAB } from '../../../common/copy-buffer';
import { readValue } from '../../../common/copy-text';
import { markUnfit } from '../fit';
import type { Batch, FileRow, LineEnding } from '../format';
import type { Text } from './scalars';
import type { Unfit } from './times';

const BATCH_BYTES = 128 * 1024;
/** For the row that fills the batch. */
const SPARE_BYTES = 8 * 1024;

/** Gives a column's next value, or writes it to `out` itself and gives undefined. */
export type CellReader = (out: CopyBuffer) => Text | null | undefined;

export class BatchWriter {
  private readonly batch: Batch = [];
  private readonly out = new CopyBuffer(BATCH_BYTES + SPARE_BYTES);
  /** Of the rows that are no lines for COPY. */
  private setAside = 0;
  /** The lines that are not in the batch yet. */
  private start = 0;
  private count = 0;
  /** The row at hand. */
  private rowStart = 0;
  private cells = 0;
  private isStorable = true;
  private unfit: [number, Unfit][] | undefined;

  /** With no `ending`, every row becomes a `FileRow`. */
  constructor(private readonly ending: LineEnding | undefined) {}

  get isFull(): boolean {
    return this.out.size + this.setAside >= BATCH_BYTES;
  }

  put(read: CellReader): void {
    if (this.cells++ > 0) this.out.putByte(TAB);
    const text = read(this.out);
    if (text === undefined) return;
    if (text === null) this.out.putNull();
    else if (typeof text !== 'string') (this.unfit ??= []).push([this.cells - 1, text]);
    else if (!this.out.putValue(text)) this.isStorable = false;
  }

  endRow(line: number): void {
    const ending = this.isStorable && !this.unfit ? this.ending?.(line) : undefined;
    if (ending === undefined) this.takeBack(line);
    else {
      if (ending === '\n') this.out.putByte(NEWLINE);
      else this.out.putWritten(ending);
      this.count++;
    }
    this.rowStart = this.out.size;
    this.cells = 0;
  }

  finish(): Batch {
    if (this.count > 0) this.batch.push({ bytes: this.out.since(this.start), count: this.count });
    this.start = this.out.size;
    this.count = 0;
    return this.batch;
  }

  private takeBack(line: number): void {
    const written = this.out.since(this.rowStart).toString();
    this.out.size = this.rowStart;
    const row: FileRow = { line, values: written.split('\t', this.cells).map(readValue) };
    for (const [index, { written: value, expected, remedy }] of this.unfit ?? []) {
      row.values[index] = value;
      markUnfit(row, index, expected, remedy);
      this.setAside += value.length;
    }
    this.finish().push(row);
    this.setAside += written.length + 1;
    this.unfit = undefined;
    this.isStorable = true;
  }
}
