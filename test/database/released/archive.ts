import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

/** A catalog's folder as the release left it, with an embedded source and an embedded target. */
const ARCHIVE = join(__dirname, 'embedded.tar.br');

export function pack(folder: string): void {
  // The two databases are much alike, so they compress well when their files lie side by side.
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort((a, b) =>
    basename(a).localeCompare(basename(b), 'en'),
  );
  const options = { cwd: folder, input: paths.join('\n'), maxBuffer: Infinity };
  const tar = execFileSync('tar', ['-cf', '-', '--no-recursion', '--numeric-owner', '-T', '-'], options);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
  writeFileSync(ARCHIVE, brotliCompressSync(tar, { params }));
}

export function unpack(folder: string): void {
  execFileSync('tar', ['-xf', '-'], { cwd: folder, input: brotliDecompressSync(readFileSync(ARCHIVE)) });
}
