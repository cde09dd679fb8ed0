import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export function hasWine(): boolean {
  return spawnSync('wine', ['--version']).status === 0;
}

/** The folder that has Windows's `node.exe`. */
export function findWindowsNode(): string | undefined {
  const folder = process.env.TIDEMARK_WINDOWS_NODE ?? join(homedir(), '.cache', 'tidemark', 'windows-node');
  return existsSync(join(folder, 'node.exe')) ? folder : undefined;
}
