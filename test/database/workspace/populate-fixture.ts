import assert from 'node:assert/strict';
import type { Project, Settings } from '../../support/project';

export const HOSTILE = `x' or '1'='1`;
export const SQL = `create table t (id int primary key, v text); insert into t values (1, 'x'), (2, 'x'' or ''1''=''1');`;

export function workspace(project: Project, shop: string, settings: Settings = {}) {
  const qa = { schemas: { box: { shop: ['t'] } }, globalFilter: 'v = $v', ...settings };
  project.catalog({ t: {} }, {}, { connections: { shop, lake: '${LAKE_URL}' }, workspaces: { qa } });
}

export async function assertValueIsNotSql(project: Project, shop = '${SHOP_URL}', settings: Settings = {}) {
  workspace(project, shop, settings);
  await project.json('populate', 'qa', '--param', `v=${HOSTILE}`);
  assert.deepEqual(await project.target.query('select id, v from box.t'), [['2', HOSTILE]]);
}

/** Runs a population of `qa` that must fail, and gives what it says. */
export async function refusal(project: Project, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await project.run('populate', 'qa', ...args);
  assert.equal(code, 1, stdout + stderr);
  return stderr;
}
