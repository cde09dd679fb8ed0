import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';

const CHECKSUM_BYTES = 4;
const MAX_FILES = 32;

/** V8's compiled code for one command of one build. It is only a short cut, so no trouble with it is an error. */
export class CodeCache {
  private constructor(
    private readonly folder: string,
    private readonly file: string,
  ) {}

  /** Undefined where there is no safe place for it. */
  static open(source: Buffer, command: string, parent = tmpdir()): CodeCache | undefined {
    if (process.env.NODE_DISABLE_COMPILE_CACHE) return undefined;
    try {
      const user = process.getuid?.();
      const folder = join(parent, `node-tidemark-code-${user ?? 'cache'}`);
      if (!lstatSync(folder, { throwIfNoEntry: false })) mkdirSync(folder, { mode: 0o700 });
      // What is in the folder gets run, so no one else may have been able to write there.
      const found = lstatSync(folder);
      if (!found.isDirectory() || (user !== undefined && (found.uid !== user || found.mode & 0o077))) return undefined;
      // V8 itself compares only the length of the source.
      const name = [command, crc32(source).toString(16), process.arch, process.versions.v8].join('-');
      return new CodeCache(folder, join(folder, name));
    } catch {
      return undefined;
    }
  }

  /** V8 trusts what it is given, and would crash on a damaged file. */
  read(): Buffer | undefined {
    try {
      const stored = readFileSync(this.file);
      const code = stored.subarray(0, -CHECKSUM_BYTES);
      return stored.readUInt32BE(code.length) === crc32(code) ? code : undefined;
    } catch {
      return undefined;
    }
  }

  write(code: Buffer): void {
    const checksum = Buffer.alloc(CHECKSUM_BYTES);
    checksum.writeUInt32BE(crc32(code));
    const draft = `${this.file}.${process.pid}`;
    try {
      try {
        this.makeRoom();
        writeFileSync(draft, Buffer.concat([code, checksum]), { mode: 0o600 });
        renameSync(draft, this.file);
      } finally {
        rmSync(draft, { force: true });
      }
    } catch {
      // The next run compiles again.
    }
  }

  private makeRoom(): void {
    const files = readdirSync(this.folder)
      .map((name) => join(this.folder, name))
      .map((path) => ({ path, written: lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .sort((a, b) => b.written - a.written);
    for (const { path } of files.slice(MAX_FILES - 1)) rmSync(path, { force: true });
  }
}
