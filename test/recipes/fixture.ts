import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createProject, type Project } from '../support/project';
import { blocks, fileOf, ROOT } from '../unit/docs/pages';

const ORDERS = `create table orders (id int primary key, v text); insert into orders values (1, 'a'), (2, 'b')`;

export const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;

export function recipeBlocks(language: string): string[] {
  return blocks(language).flatMap((block) => (block.page === 'docs/recipes.md' ? [block.text] : []));
}

/** The block of the recipes that stands for this file. */
export function recipe(file: string): string {
  const block = recipeBlocks('\\w+').find((candidate) => fileOf(candidate) === file);
  assert.ok(block, `docs/recipes.md has no block that begins with "# ${file}".`);
  return block;
}

/** Replaces the paths of the recipes' server with those of this machine. */
export function localized(project: Project, block: string): string {
  return block.replaceAll('/srv/lake', project.folder).replaceAll('/usr/bin/node', process.execPath);
}

export function writeProgram(project: Project, file: string, script: string): void {
  project.write(file, script);
  chmodSync(join(project.folder, file), 0o755);
}

/** The recipes' project, with Tidemark installed, the metadata extracted, and these files beside the main catalog. */
export async function recipeProject(...files: string[]): Promise<Project> {
  const project = await createProject(ORDERS);
  for (const file of ['catalog/main.catalog.yaml', ...files]) project.write(file, localized(project, recipe(file)));
  project.write('package.json', '{}');
  const cli = JSON.stringify(join(ROOT, 'dist', 'cli.js'));
  // A link would need the build to be executable.
  const launcher = `#!/usr/bin/env node\nprocess.argv[1] = ${cli};\nrequire('node:module').runMain();\n`;
  writeProgram(project, 'node_modules/.bin/tidemark', launcher);
  await project.json('extract', 'shop', '-C', 'catalog');
  return project;
}

export function writeProdEnv(project: Project, more: Record<string, string> = {}): void {
  const lines = Object.entries({ ...project.env, ...more }).map(([name, value]) => `${name}=${value}\n`);
  project.write('catalog/.env.prod', lines.join(''));
}

/** Runs a command with these variables and no others. */
export async function shell(command: string, cwd: string, env: Record<string, string> = {}) {
  const child = spawn('/bin/sh', ['-c', command], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: child.exitCode, output: stdout + stderr };
}
