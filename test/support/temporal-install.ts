import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** Temporal's command line, which has the development server. */
export function findTemporal(): string | undefined {
  const prefix = process.env.TIDEMARK_TEMPORAL ?? join(homedir(), '.cache', 'tidemark', 'temporal');
  return [join(prefix, 'bin', 'temporal'), 'temporal'].find(
    (program) => spawnSync(program, ['--version']).status === 0,
  );
}

export function hasTemporalPackages(): boolean {
  try {
    return Boolean(require.resolve('@temporalio/worker'));
  } catch {
    return false;
  }
}
