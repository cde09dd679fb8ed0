/** Files that are named after the process that made them, so that a dead one's can be told and cleared. */
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';

const OWNER = /^\.(\d+)\.(\d*)\.(.*)$/;

export interface Claim {
  file: string;
  pid: number;
  started: string;
  host: string;
}

/** A file name for this process. */
export function ownClaim(prefix: string): string {
  return `${prefix}.${process.pid}.${startOf(process.pid) ?? ''}.${thisHost()}`;
}

/** Removes the files of dead processes, and answers with the others. `prefix` matches from the start of a name. */
export function liveClaims(directory: string, prefix: RegExp): Claim[] {
  return readdirSync(directory).flatMap((entry) => {
    const [, pid, started = '', host = ''] = (prefix.test(entry) && OWNER.exec(entry.replace(prefix, ''))) || [];
    if (pid === undefined) return [];
    const claim = { file: join(directory, entry), pid: Number(pid), started, host };
    if (!isDead(claim)) return [claim];
    rmSync(claim.file, { force: true });
    return [];
  });
}

function isDead({ pid, started, host }: Claim): boolean {
  if (host !== thisHost()) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return true;
  }
  const current = startOf(pid);
  return current !== undefined && current !== started;
}

/** When a process started, where the system tells: another process may have been given a dead one's id. */
function startOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? 'ended' : fields[19];
  } catch {
    return undefined;
  }
}

function thisHost(): string {
  return encodeURIComponent(hostname());
}
