import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { UNOPTIMISED_WASM } from '../support/cli';

export const ROOT = join(__dirname, '..', '..');
export const run = promisify(execFile);

/** Gives the suite that calls it folders outside the checkout, with a space and an accent in their paths. */
export function scratchFolders(): (name: string) => string {
  let scratch: string;
  before(() => (scratch = mkdtempSync(join(tmpdir(), 'tidemark paquet é-'))));
  after(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  return (name) => {
    mkdirSync(join(scratch, name), { recursive: true });
    return join(scratch, name);
  };
}

/** The npm that runs the tests, less what it tells its scripts about this checkout. */
export function npm(folder: string, ...args: string[]) {
  const script = process.env.npm_execpath;
  if (!script) throw new Error('Run this suite with `npm test -- package`.');
  const aboutCheckout = /^npm_(package_|lifecycle_|config_(local_|global_)?prefix$)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !aboutCheckout.test(name)));
  return run(process.execPath, [script, ...args], {
    cwd: folder,
    env: {
      ...env,
      ...UNOPTIMISED_WASM,
      npm_config_prefer_offline: 'true',
      npm_config_audit: 'false',
      npm_config_fund: 'false',
    },
  });
}

export function pack(file: string, ...flags: string[]) {
  return npm(ROOT, 'run', 'package', '--', '--out', file, ...flags);
}
