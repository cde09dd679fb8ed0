import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Project } from './project';

const CLI = join(__dirname, '..', '..', 'dist', 'cli.js');
export const MANY = 25_000;

/** As `tidemark ARGS | head -c 1`. It must end quietly. */
export async function readOnlyTheStart({ folder, env }: Project, ...args: string[]): Promise<void> {
  const child = spawn(process.execPath, ['--liftoff-only', CLI, ...args], {
    cwd: folder,
    env: { HOME: folder, ...env },
  });
  child.stdout.once('data', () => child.stdout.destroy());
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
}

/** `many` selects `n` from 1 to `MANY`, and `endless` more rows than could ever be held. */
export async function expectStreamed(
  project: Project,
  connection: string,
  many: string,
  endless: string,
): Promise<void> {
  const rows = Array.from({ length: MANY }, (_, index) => [String(index + 1)]);
  const { stdout } = await project.run('query', '--json', '--connection', connection, many);
  assert.equal(stdout, `${JSON.stringify({ columns: ['n'], rows, rowCount: MANY }, undefined, 2)}\n`);
  await readOnlyTheStart(project, 'query', '--connection', connection, endless);
}
