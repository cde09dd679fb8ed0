/**
 * Runs a program to its end, and ends it and its children on an abort. No shell reads its arguments: for Windows's batch
 * files, which only cmd.exe can run, cross-spawn quotes them.
 */
import { spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawn } from 'cross-spawn';

/** How long a program has between SIGTERM and SIGKILL. */
const GRACE_MS = 5000;
/** A daemon that it left behind can hold its output open for ever. */
const DRAIN_MS = 1000;
const LONGEST_LINE = 64 * 1024;
const IS_WINDOWS = process.platform === 'win32';

export interface Launch {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Gets each line of either stream. A longer one than it can hold comes with `isCut`. */
  onLine(line: string, isCut: boolean): void;
}

export async function runToEnd({
  command: [program = '', ...args],
  cwd,
  env,
  signal,
  onLine,
}: Launch): Promise<{ code: number | null; signal: string | null }> {
  signal.throwIfAborted();
  // In a group of its own, one signal reaches all that it starts.
  const child = spawn(program, args, {
    cwd,
    env: IS_WINDOWS ? lastSpellings(env) : env,
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: !IS_WINDOWS,
    windowsHide: true,
  });
  const read = Promise.all([child.stdout, child.stderr].map((stream) => readLines(stream, onLine)));
  const kill = (): void => signalGroup(child, 'SIGKILL');
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalGroup(child, 'SIGTERM');
    timer = setTimeout(kill, GRACE_MS);
  };
  signal.addEventListener('abort', stop);
  process.once('exit', kill);
  try {
    const [code, ending] = (await once(child, 'exit')) as [number | null, string | null];
    await Promise.race([read, sleep(DRAIN_MS, undefined, { ref: false })]);
    return { code, signal: ending };
  } finally {
    if (signal.aborted) kill();
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
    process.off('exit', kill);
    child.stdout.destroy();
    child.stderr.destroy();
    await read;
  }
}

/** To Windows, `Path` and `PATH` are one variable, and Node would keep whichever sorts first. */
function lastSpellings(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(new Map(Object.entries(env).map((entry) => [entry[0].toUpperCase(), entry])).values());
}

function endWindowsTree(child: ChildProcess): void {
  // Its id may be another program's by now.
  if (child.exitCode !== null || child.signalCode !== null) return;
  // By its whole path, since Windows looks in the current folder first.
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  spawnSync(taskkill, ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true });
  // A policy can forbid taskkill, and the run must still end.
  child.kill();
}

function signalGroup(child: ChildProcess, name: NodeJS.Signals): void {
  const { pid } = child;
  if (pid === undefined) return;
  if (IS_WINDOWS) return endWindowsTree(child);
  try {
    process.kill(-pid, name);
  } catch {
    // All of the group have ended.
  }
}

/** Node's own `readline` would hold a line of any length. */
async function readLines(stream: Readable, onLine: Launch['onLine']): Promise<void> {
  let pending = '';
  const pass = (line: string): void =>
    onLine(line.slice(0, LONGEST_LINE).replace(/\r$/, ''), line.length > LONGEST_LINE);
  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = (pending + text).split('\n');
    pending = (lines.pop() ?? '').slice(0, LONGEST_LINE + 1);
    lines.forEach(pass);
  });
  await once(stream, 'close').catch(() => undefined);
  if (pending !== '') pass(pending);
}
