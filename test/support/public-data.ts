import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';

export function publicData(path: string): Buffer {
  return brotliDecompressSync(readFileSync(join(__dirname, '..', 'data', `${path}.br`)));
}
