import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { until } from './until';

const CLI = join(__dirname, '..', '..', 'dist', 'cli.js');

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
  const child = spawn(process.execPath, [CLI, ...args], {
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

export function jsonOf<T>(result: CliResult): T {
  try {
    return JSON.parse(result.stdout) as T;
  } catch (cause) {
    throw new Error(`Expected one JSON document (exit ${result.code}):\n${result.stdout}${result.stderr}`, { cause });
  }
}
