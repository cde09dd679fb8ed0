import { execFileSync } from 'node:child_process';

/** Runs the npm that started this script, by its own script: on Windows `npm` is a .cmd file, which needs a shell. */
export function npm(args, cwd) {
  const script = process.env.npm_execpath;
  if (!script) throw new Error('Start this through npm, as in `npm run package`.');
  return execFileSync(process.execPath, [script, ...args], {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
}
