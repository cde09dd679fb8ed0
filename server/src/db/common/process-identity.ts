/** Tells one process from every other, since its id alone is reused, and means nothing on another machine. */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { pipeIsGone, startPipe } from './windows-pulse';

/** Where a process id has its meaning. What the system does not tell is empty. */
export interface Place {
  host: string;
  /** Tells machines of one name apart. */
  machine: string;
  boot: string;
  /** Containers on one kernel count their processes apart. */
  namespace: string;
}

export interface ProcessIdentity extends Place {
  pid: number;
  started: string;
}

const IS_WINDOWS = process.platform === 'win32';

let own: ProcessIdentity | undefined;

export function thisProcess(): ProcessIdentity {
  return (own ??= {
    pid: process.pid,
    started: IS_WINDOWS ? startPipe() : (startOf(process.pid) ?? ''),
    host: encodeURIComponent(hostname()),
    machine: digestOf(() => readFileSync('/etc/machine-id', 'utf8')),
    boot: digestOf(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8')),
    namespace: digestOf(() => readlinkSync('/proc/self/ns/pid')),
  });
}

/** False where that cannot be told from here. */
export function hasEnded(other: ProcessIdentity): boolean {
  const here = thisProcess();
  if (sharesKernel(other)) return other.namespace === here.namespace && isGone(other);
  if (other.host !== here.host) return false;
  if (other.boot === '') return isGone(other);
  // No process outlives a restart of its machine.
  return here.boot !== '' && other.machine === here.machine;
}

export function sharesKernel({ boot }: Place): boolean {
  return boot !== '' && boot === thisProcess().boot;
}

function isGone({ pid, started }: ProcessIdentity): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return true;
  }
  if (IS_WINDOWS) return started !== '' && pipeIsGone(pid, started);
  const current = started === '' ? undefined : startOf(pid);
  return current !== undefined && current !== started;
}

/** When a process started, as digits, where the system tells. */
function startOf(pid: number): string | undefined {
  try {
    if (process.platform === 'darwin') return startByPs(pid);
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? 'ended' : fields[19];
  } catch {
    return undefined;
  }
}

/** In seconds since 1970. */
export function startByPs(pid: number): string | undefined {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const text = execFileSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { env, encoding: 'utf8', stdio: 'pipe' });
  const time = Date.parse(`${text.trim()} UTC`);
  return Number.isNaN(time) ? undefined : String(time / 1000);
}

/** Short enough for a file name, and a machine's id is not to be shown as it is. */
function digestOf(read: () => string): string {
  try {
    const text = read().trim();
    return text && createHash('sha256').update(`tidemark ${text}`).digest('hex').slice(0, 10);
  } catch {
    return '';
  }
}
