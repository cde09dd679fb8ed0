import assert from 'node:assert/strict';
import type { Project } from '../../support/project';
import { refusal } from './populate-fixture';
import { dumpOf, sandboxOf, valuesOf } from './subset-fixture';

/** The source's `t` has `email`, `loud` computed from it, `louder` from that, and `twice` from `n`, which is 1. */
export async function assertGeneratedStayHidden(project: Project) {
  sandboxOf(project, { masks: { 't.email': 'email', 't.louder': 'blank' } });
  assert.match(await refusal(project), /t\.loud is computed from `email`/);
  await project.json('extract');
  assert.match((await project.run('check')).stdout, /t\.loud is computed from `email`/);
  const email = { mask: 'email' };
  sandboxOf(project, {}, { t: { fields: { email } } });
  assert.match(await project.loadError(), /t\.loud is computed from `email`/);
  sandboxOf(project, {}, { t: { fields: { email, loud: false } } });
  assert.match(await project.loadError(), /t\.louder is computed from `email`/);
  sandboxOf(project, {}, { t: { fields: { email, loud: false, louder: { mask: 'blank' } } } });
  await project.load();
  await project.json('populate', 'qa');
  assert.equal(await valuesOf(project, 'shop.t', 'twice'), '2');
  assert.doesNotMatch(dumpOf(project), /shop\.test/i);
}
