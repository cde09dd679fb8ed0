import { closeSync, createReadStream, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const HELD_CHARACTERS = 1 << 20;

/** Text that is kept for later in bounded memory: past a megabyte, in a private temporary file. */
export class Spool {
  private held = '';
  private file?: { folder: string; descriptor: number };

  write(text: string): void {
    this.held += text;
    if (this.held.length < HELD_CHARACTERS) return;
    if (!this.file) {
      const folder = mkdtempSync(join(tmpdir(), 'tidemark-spool-'));
      this.file = { folder, descriptor: openSync(join(folder, 'rows'), 'w', 0o600) };
    }
    writeFileSync(this.file.descriptor, this.held);
    this.held = '';
  }

  async *read(): AsyncGenerator<Buffer> {
    if (this.file) yield* createReadStream(join(this.file.folder, 'rows')) as AsyncIterable<Buffer>;
    yield Buffer.from(this.held);
  }

  discard(): void {
    this.held = '';
    if (!this.file) return;
    closeSync(this.file.descriptor);
    rmSync(this.file.folder, { recursive: true, force: true });
    this.file = undefined;
  }
}
