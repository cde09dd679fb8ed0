import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A process that is started with `env` notes the files that it copies. */
export function watchCopies(folder: string): { env: Record<string, string>; sizes(): number[] } {
  const file = join(folder, 'copies');
  writeFileSync(file, '');
  return {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'copy-probe.cjs'))}`, COPIES_FILE: file },
    sizes: () => readFileSync(file, 'utf8').split('\n').slice(0, -1).map(Number),
  };
}
