import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** The checker of GitHub Actions workflows. */
export function findActionlint(): string | undefined {
  const prefix = process.env.TIDEMARK_ACTIONLINT ?? join(homedir(), '.cache', 'tidemark', 'actionlint');
  return [join(prefix, 'bin', 'actionlint'), 'actionlint'].find(
    (program) => spawnSync(program, ['-version']).status === 0,
  );
}
