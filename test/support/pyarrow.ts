import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** A Python that has pyarrow. */
export const PYTHON = process.env.TIDEMARK_PYTHON ?? join(homedir(), '.cache', 'tidemark', 'python', 'bin', 'python');

const IMPORTS = 'import pyarrow as pa, pyarrow.parquet as pq';

/** Runs a script in which `pa` and `pq` are imported, and gives what it prints. */
export async function runPyarrow(folder: string, script: string): Promise<string> {
  return (await promisify(execFile)(PYTHON, ['-c', `${IMPORTS}\n${script}`], { cwd: folder })).stdout;
}
