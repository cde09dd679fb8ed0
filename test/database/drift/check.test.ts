import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { createProject, onlyObject, type Project } from '../../support/project';
import { csvProject } from '../csv/fixture';
import { projectWith, TWO_ROWS } from '../load/tables';

function folderOf({ folder }: Project): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  return names.map((name) => `${name} ${statSync(join(folder, name)).mtimeMs}`);
}

/** Runs a check that must end with `code` and leave the folder as it was. */
async function checked(project: Project, code: number) {
  const before = folderOf(project);
  const result = await project.run('extract', '--check', '--json');
  assert.equal(result.code, code, result.stdout + result.stderr);
  assert.deepEqual(folderOf(project), before);
  const run = jsonOf<RunReport>(result);
  assert.equal(run.dryRun, undefined);
  const report = onlyObject(run);
  assert.equal(report.failure?.code, code === 0 ? undefined : 'extract-needed');
  return report;
}

describe('extract --check', () => {
  it('fails without a metadata file, and creates no embedded database', async () => {
    const project = await projectWith(TWO_ROWS);
    project.catalog({ t: {} }, {}, { target: undefined });
    assert.match((await checked(project, 1)).error ?? '', /metadata\/shop.json is missing/);
    await project.load();
    await checked(project, 0);
  });

  it('passes estimates and comments, fails a new field, and records no run', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    await project.source.query(`insert into t select generate_series(3, 900); analyze t; comment on table t is 'new'`);
    assert.deepEqual((await checked(project, 0)).changes, []);
    await project.source.query('alter table t add n int');
    assert.deepEqual((await checked(project, 1)).changes, ['public.t: field n (integer) was added.']);
    assert.match((await project.run('extract', '--check')).stdout, /field n \(integer\) was added/);
    assert.deepEqual(await project.target.query('select kind from _tidemark.runs'), [['load']]);
    await project.json('extract');
    await checked(project, 0);
  });

  it('fails keys, nullability and inheritance, and lists a rename once', async () => {
    const project = await projectWith(
      `${TWO_ROWS} create table u (id int primary key, t int references t); create table p ()`,
    );
    await project.json('extract');
    await project.source.query(`alter table t rename id to key; alter table t alter v set not null, add unique (v);
      alter table u drop constraint u_pkey, add foreign key (id) references t, inherit p`);
    const changes = [
      'public.t: field id was renamed to key.',
      'public.t: unique key (v) was added.',
      'public.t: field v can no longer be NULL.',
      'public.u: primary key (id) was removed.',
      'public.u: foreign key (id) to public.t (key) was added.',
      'public.u: parent table public.p was added.',
    ];
    assert.deepEqual((await checked(project, 1)).changes, changes);
    assert.deepEqual(onlyObject(await project.json('extract')).changes, changes);
  });

  it("passes a file's new rows and empty values, and fails its new column", async () => {
    const project = await csvProject({ 't.csv': 'id,v\n1,a\n' }, { t: {} });
    await project.json('extract');
    project.write('drops/t.csv', 'id,v\n1,a\n2,\n3,longer\n');
    await checked(project, 0);
    project.write('drops/t.csv', 'id,v,w\n1,a,b\n');
    assert.deepEqual((await checked(project, 1)).changes, ['t: field w (text) was added.']);
  });

  it("checks a replication's staging", async () => {
    const project = await createProject();
    project.write(
      'main.catalog.yaml',
      `connections: { lake: "\${LAKE_URL}" }\ntarget: lake
replications: { sap: { timestampField: at, changeField: op, tables: { orders: { candidateKey: id } } } }`,
    );
    assert.match((await checked(project, 0)).warnings.join(), /no staging tables yet/);
    await project.target.query('create schema sap; create table sap.orders (id int, op text, at timestamptz)');
    assert.deepEqual((await checked(project, 1)).failure, { code: 'extract-needed', source: 'sap' });
    await project.json('extract');
    await checked(project, 0);
    await project.target.query('alter table sap.orders add n int');
    assert.deepEqual((await checked(project, 1)).changes, ['sap.orders: field n (integer) was added.']);
  });
});
