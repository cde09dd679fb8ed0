import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Clock } from '../../server/src/engine/runtime/clock';
import { until } from './until';

const CLI = join(__dirname, '..', '..', 'dist', 'cli.js');

/** For the environment of a program that starts the command line. */
export const UNOPTIMISED_WASM = {
  NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'unoptimised-wasm.cjs'))}`,
};

export interface CliResult {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface RunningCli {
  done: Promise<CliResult>;
  kill(signal: NodeJS.Signals): void;
  /** Waits until its standard error holds that. */
  printed(pattern: RegExp): Promise<unknown>;
}

/** Starts the built command line. The folder is its home too, so no `PG*` variable or `.pgpass` of the developer's applies. */
export function startCli(folder: string, args: string[], env: Record<string, string> = {}): RunningCli {
  const child = spawn(process.execPath, ['--liftoff-only', CLI, ...args], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (output.stderr += text));
  const done = new Promise<CliResult>((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => resolve({ code, signal, ...output }));
  });
  return {
    done,
    kill: (signal) => void child.kill(signal),
    printed: (pattern) => until(`it to print ${pattern}`, () => Promise.resolve(pattern.test(output.stderr))),
  };
}

/** What only a process of its own can be given. */
const OF_A_PROCESS = /^(HOME|TZ|TMPDIR|NODE_.*)$/;

/** Runs the built command line to its end: within this process where it can, which saves most of a command's time. */
export async function runCli(
  folder: string,
  args: string[],
  env: Record<string, string> = {},
  clock?: Clock,
): Promise<CliResult> {
  if (Object.keys(env).some((name) => OF_A_PROCESS.test(name))) return startCli(folder, args, env).done;
  const built: typeof import('../../server/src/cli/main') = createRequire(__filename)(CLI);
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const texts = [text(stdout), text(stderr)];
  const code = await built.runCli(args, { cwd: folder, env: { ...env }, stdout, stderr, clock });
  stdout.end();
  stderr.end();
  return { code, signal: null, stdout: await texts[0], stderr: await texts[1] };
}

export function jsonOf<T>(result: CliResult): T {
  try {
    return JSON.parse(result.stdout) as T;
  } catch (cause) {
    throw new Error(`Expected one JSON document (exit ${result.code}):\n${result.stdout}${result.stderr}`, { cause });
  }
}
