import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, type Project } from '../../support/project';

const CLI = join(__dirname, '..', '..', '..', 'dist', 'cli.js');

/** Runs a command that must fail because no file may grow past a few blocks. Unlike a small disk, that needs no root. */
function withoutRoom(project: Project, ...args: string[]): string {
  const { status, stdout, stderr } = spawnSync(
    'sh',
    ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, CLI, ...args],
    {
      cwd: project.folder,
      env: { PATH: process.env.PATH, HOME: project.folder, NODE_DISABLE_COMPILE_CACHE: '1', ...project.env },
      encoding: 'utf8',
    },
  );
  assert.equal(status, 1, stdout + stderr);
  assert.doesNotMatch(stderr, /trying again/);
  return stdout + stderr;
}

async function loaded(): Promise<Project> {
  const project = await createProject(
    `create table t as select id, repeat('x', 1000) v from generate_series(1, 3000) id`,
  );
  const qa = { readFrom: 'target', schemas: { qa: { shop: ['t'] } } };
  project.catalog({ t: {} }, {}, { workspaces: { qa } });
  await project.load();
  return project;
}

describe('with no room', () => {
  it('for a spool, a population says so and leaves the sandbox as it was', async () => {
    const project = await loaded();
    await project.json('populate', 'qa');
    mkdirSync((project.env.TMPDIR = join(project.folder, 'temporary')));
    assert.match(withoutRoom(project, 'populate', 'qa'), /Can't keep rows in the temporary folder.*set TMPDIR/);
    assert.equal(await project.target.value('select count(*) from qa.t'), '3000');
    assert.deepEqual(readdirSync(project.env.TMPDIR), []);
  });

  it('for a published file, the earlier one stays', async () => {
    const project = await loaded();
    project.write('out/t.csv', 'earlier');
    assert.match(withoutRoom(project, 'publish', 'shop.t', '--to', 'out/t.csv'), /Can't write.*t\.csv.*free space/);
    assert.deepEqual(readdirSync(join(project.folder, 'out')), ['t.csv']);
    assert.equal(readFileSync(join(project.folder, 'out/t.csv'), 'utf8'), 'earlier');
  });

  it('for a metadata file, the earlier one stays', async () => {
    const project = await loaded();
    const metadata = () => readFileSync(join(project.folder, 'metadata/shop.json'), 'utf8');
    const earlier = metadata();
    await project.source.query(`create table wide (${Array.from({ length: 500 }, (_, i) => `c${i} int`).join()})`);
    assert.match(withoutRoom(project, 'extract'), /Can't write.*free space/);
    assert.equal(metadata(), earlier);
    assert.deepEqual(readdirSync(join(project.folder, 'metadata')), ['shop.json']);
  });

  it("for the source's temporary files, a load names the limit and changes nothing", async () => {
    const project = await loaded();
    await project.source.query(`alter table t rename to base; create view t as select * from base order by v, id;
      alter database ${project.source.name} set work_mem = '64kB';
      alter database ${project.source.name} set temp_file_limit = 0`);
    assert.match(await project.loadError(), /Raise `temp_file_limit`/);
    assert.equal(await project.target.value('select count(*) from shop.t'), '3000');
    await project.source.query(`alter database ${project.source.name} reset all`);
    assert.equal((await project.load()).read, 3000);
  });
});
