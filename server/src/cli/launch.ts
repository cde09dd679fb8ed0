#!/usr/bin/env node
/** Starts the bundle of `main.ts`. Compiling that takes longer than most commands do, so its compiled code is kept. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { CodeCache } from './code-cache';

const filename = join(__dirname, 'commands.js');
const source = readFileSync(filename);
const cache = CodeCache.open(source, commandOf(process.argv.slice(2)));
const cachedData = cache?.read();
// The build makes the bundle one function expression, in ASCII.
const script = new Script(source.toString('latin1'), { filename, cachedData });
if (cache && (!cachedData || script.cachedDataRejected)) {
  // V8 compiles a function at its first call, so only the end of a whole run has all that the command needs.
  process.once('exit', (code) => code === 0 && cache.write(script.createCachedData()));
}
(script.runInThisContext() as (load: NodeJS.Require, file: string, folder: string) => void)(
  require,
  filename,
  __dirname,
);

/** A wrong guess only makes the start slower. */
function commandOf(args: string[]): string {
  return args.find((arg, at) => /^[a-z]{1,20}$/.test(arg) && !['-C', '--env'].includes(args[at - 1] ?? '')) ?? 'help';
}
