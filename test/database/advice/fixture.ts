import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Suggestion } from '../../../server/src/protocol/advice';
import type { Project } from '../../support/project';

/** Runs `suggest`, and gives a way to find an object by the last part of its name. */
export async function advice(project: Project, ...args: string[]): Promise<(name: string) => Suggestion> {
  const { objects } = await project.json('suggest', ...args);
  return (name) => objects.find((it) => it.name.endsWith(`.${name}`)) ?? assert.fail(`No advice on ${name}`);
}

export function catalogText(project: Project): string {
  return readFileSync(join(project.folder, 'main.catalog.yaml'), 'utf8');
}

export function proposed({ changes }: Suggestion): Record<string, unknown> {
  return Object.fromEntries(changes.map((it) => [it.kind === 'object' ? it.setting.join() : it.kind, it.value]));
}

/** Writes the advice, which must then be settled, pass `check` and load. */
export async function assertWritable(project: Project): Promise<void> {
  await project.json('suggest', '--write');
  const again = await project.json('suggest', '--write');
  assert.deepEqual([again.written, again.objects.flatMap(({ changes }) => changes)], [[], []]);
  await project.json('load');
  await project.json('check');
}
