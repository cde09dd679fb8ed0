import { Failure } from '../../protocol/failure';
import type { ReadRequest } from '../common/source';
import type { Connection, RowPacket } from './connection';
import { refuseCutResult } from './cut-result';
import { RowEncoder } from './row-encoder';
import { mappingOf } from './types';
import { legibleLine, uglyRow } from './ugly-row';

const READ_AHEAD_CHUNKS = 4;

/** One statement's rows as COPY text. The socket is paused while chunks wait. */
export class RowStream {
  rows = 0;
  readonly warnings: string[] = [];
  private readonly chunks: Buffer[] = [];
  private readonly encoder: RowEncoder;
  private wake: (() => void) | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly request: ReadRequest,
  ) {
    const forms = request.fields.map(({ type }) => mappingOf(type).form);
    this.encoder = new RowEncoder(forms, (chunk) => this.push(chunk));
  }

  async *read(statement: string): AsyncGenerator<Buffer> {
    const state = { running: true };
    const done = this.connection.stream(statement, (row) => this.take(row));
    const settle = (): void => {
      state.running = false;
      this.wake?.();
    };
    done.then(settle, settle);
    while (state.running) {
      const chunk = this.chunks.shift();
      if (chunk) yield chunk;
      else await this.more();
    }
    await done;
    this.encoder.flush();
    this.connection.resume();
    // A row that is too long for a checksum gets none, and so is read.
    if (!this.request.checksums) await refuseCutResult(this.connection, this.request.object.name);
    yield* this.chunks.splice(0);
    this.warnings.push(...this.dateWarnings());
  }

  private more(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
      this.connection.resume();
    });
  }

  private push(chunk: Buffer): void {
    if (this.chunks.push(chunk) >= READ_AHEAD_CHUNKS) this.connection.pause();
    this.wake?.();
  }

  private take(row: RowPacket): void {
    this.rows++;
    const flaw = this.encoder.add(row);
    if (!flaw) return;
    const { page, rejects, object } = this.request;
    if (page) {
      const line = Buffer.from(`${legibleLine(flaw)}\n`);
      this.encoder.flush();
      return this.push(line);
    }
    const ugly = uglyRow(this.request, flaw, this.rows);
    if (!rejects) throw new Failure(`${object.name}, ${ugly.position}, field "${ugly.field}": ${ugly.reason}`);
    rejects.add(ugly);
  }

  private dateWarnings(): string[] {
    return this.request.fields.flatMap(({ name }, index) => {
      const count = this.encoder.voidDates[index];
      if (!count) return [];
      return `${count} zero or invalid ${count === 1 ? 'date' : 'dates'} in "${name}" became NULL.`;
    });
  }
}
