import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SourceMetadata } from '../../../server/src/catalog/metadata/metadata';
import { claimName, ownClaim } from '../../../server/src/db/common/claims';
import { thisProcess } from '../../../server/src/db/common/process-identity';
import { objectNamed, onlyObject, type Project } from '../../support/project';
import { runSql, sqliteProject } from './fixture';

/** Only its last row shows that `v` is text, and that the key does not hold. */
const LATE_TEXT = `create table late (id text primary key, v);
  with recursive n (i) as (select 1 union all select i + 1 from n where i < 1500) insert into late select i, i from n;
  insert into late values (null, 'x');`;
const ENDLESS = 'with recursive n (i) as (select 1 union all select i + 1 from n) select i from n';

function saved(project: Project, name: string) {
  const { objects } = JSON.parse(readFileSync(join(project.folder, 'metadata/shop.json'), 'utf8')) as SourceMetadata;
  const object = objects.find((it) => it.name === name);
  return { types: object?.fields.map(({ targetType }) => targetType), key: object?.primaryKey };
}

describe('looking at a SQLite source', () => {
  it('reads only the start of a disabled object, and all of it once it is enabled', async () => {
    const project = await sqliteProject(`create table t (a); ${LATE_TEXT} create view endless as ${ENDLESS};`);
    await project.json('extract');
    assert.deepEqual(saved(project, 'endless').types, ['bigint']);
    assert.deepEqual(saved(project, 'late'), { types: ['text', 'bigint'], key: ['id'] });
    project.catalog({ late: {} });
    assert.equal((await project.load()).inserted, 1501);
    assert.equal(await project.target.value('select v from shop.late where id is null'), 'x');
  });

  it('sees no drift in an object that has been disabled', async () => {
    const project = await sqliteProject(`create table t (a); ${LATE_TEXT}`);
    project.catalog({ late: {} });
    await project.json('extract');
    project.catalog({ t: {} });
    assert.deepEqual(onlyObject(await project.json('extract')).changes, []);
    assert.deepEqual(saved(project, 'late'), { types: ['text', 'text'], key: undefined });
  });

  it('scans every enabled object for a first metadata file, and later only the selected ones', async () => {
    const project = await sqliteProject(`create table t (a); create view v as select 1 as i; ${LATE_TEXT}`);
    project.catalog({ '*': {} });
    await project.load('shop.t');
    assert.deepEqual(saved(project, 'late').types, ['text', 'text']);
    runSql(project, `drop view v; create view v as ${ENDLESS}; insert into t values ('a');`);
    assert.equal((await project.load('shop.t')).inserted, 1);
  });

  it('says why a view cannot be opened, and loads the rest', async () => {
    const project = await sqliteProject('create table t (a); create table u (b); create view v as select b from u;');
    project.catalog({ t: {}, v: {} });
    await project.json('extract');
    runSql(project, 'drop table u;');
    const reason = /The view "v" can't be opened: no such table: main\.u\. Fix it/;
    const run = await project.failedRun();
    assert.match(objectNamed(run, 'v').error ?? '', reason);
    assert.equal(objectNamed(run, 't').status, 'succeeded');
    const { warnings, changes } = onlyObject(await project.json('extract'));
    assert.match(warnings.join(), reason);
    assert.equal(changes?.length, 1, 'Only the dropped table is drift.');
  });

  it("clears a killed process's copy, and leaves a live one's", async () => {
    const project = await sqliteProject('create table t (a);');
    const temporary = (project.env.TMPDIR = join(project.folder, 'tmp'));
    const dead = claimName('tidemark-sqlite-0a', { ...thisProcess(), pid: spawnSync('sqlite3', ['-version']).pid });
    const live = ownClaim('tidemark-sqlite-0b');
    for (const name of [dead, live]) {
      mkdirSync(join(temporary, name), { recursive: true });
      writeFileSync(join(temporary, name, 'copy.db'), '');
    }
    await project.json('extract');
    assert.deepEqual(
      readdirSync(temporary).filter((name) => name.startsWith('tidemark-')),
      [live],
    );
  });
});
