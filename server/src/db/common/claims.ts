/** Files that are named after the process that made them, so that a dead one's can be told and cleared. */
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hasEnded, thisProcess, type ProcessIdentity } from './process-identity';

const OWNER = /^\.([1-9]\d*)\.(\d*)\.([^@]*)(?:@(\w*)-(\w*)-(\w*))?$/;

export interface Claim extends ProcessIdentity {
  file: string;
}

export function claimName(prefix: string, { pid, started, host, machine, boot, namespace }: ProcessIdentity): string {
  return `${prefix}.${pid}.${started}.${host}@${machine}-${boot}-${namespace}`;
}

/** A file name for this process. */
export function ownClaim(prefix: string): string {
  return claimName(prefix, thisProcess());
}

/** Removes the files and folders of dead processes, and answers with the others. `prefix` matches from a name's start. */
export function liveClaims(directory: string, prefix: RegExp): Claim[] {
  return readdirSync(directory).flatMap((entry) => {
    const owner = prefix.test(entry) && ownerOf(entry.replace(prefix, ''));
    if (!owner) return [];
    const file = join(directory, entry);
    if (!hasEnded(owner)) return [{ ...owner, file }];
    try {
      rmSync(file, { recursive: true, force: true });
    } catch {
      // It may be another user's. A dead process's claim counts for nothing, wherever it lies.
    }
    return [];
  });
}

/** For a shared folder, which may take new files but not be listed. */
export function clearDeadClaims(directory: string, prefix: RegExp): void {
  try {
    liveClaims(directory, prefix);
  } catch {
    // They stay, and do no harm.
  }
}

function ownerOf(ending: string): ProcessIdentity | undefined {
  const [, pid, started = '', host = '', machine = '', boot = '', namespace = ''] = OWNER.exec(ending) ?? [];
  return pid === undefined ? undefined : { pid: Number(pid), started, host, machine, boot, namespace };
}
