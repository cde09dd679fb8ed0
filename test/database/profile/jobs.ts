import assert from 'node:assert/strict';
import { runJob } from '../../../server/src/engine/run-job';
import type { Project } from '../../support/project';

export const UNLOCKED = { settings: { levels: { lockToManaged: false } } };

export function sampleOf({ folder, env }: Project, offset = 0, limit = 2000) {
  const context = { folder, secrets: env, signal: new AbortController().signal, emit: () => undefined };
  return runJob('sample', { object: 'shop.t', offset, limit }, context);
}

export async function profileOf(project: Project, ...args: string[]) {
  const { profile } = await project.json('profile', 'shop.t', ...args);
  assert.ok(profile);
  return { ...profile, field: Object.fromEntries(profile.fields.map((field) => [field.name, field])) };
}

/** All that the target stores of profiles and samples. */
export async function storedText({ target }: Project) {
  const rows = await target.query(
    'select p::text from _tidemark.profiles p union all select s::text from _tidemark.samples s',
  );
  return rows.join('\n');
}
