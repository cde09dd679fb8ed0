import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, type Project, type Settings } from '../../support/project';
import { refusal } from './populate-fixture';

const tenanted = (name: string) =>
  `create table ${name} (id int primary key, tenant int); insert into ${name} values (1, 1), (2, 2);`;
const SQL = tenanted('a') + tenanted('b');

function write(project: Project, settings: Settings, source: Settings = {}): void {
  project.catalog({ '*': {} }, source, { workspaces: { qa: { schemas: { box: { shop: ['*'] } }, ...settings } } });
}

async function ids(project: Project, table: string) {
  return (await project.target.query(`select id from ${table} order by id`)).flat().join();
}

describe('a filter that would stop applying', () => {
  it('fails only the schema of the table that renamed its field, also after an extraction, until it is fixed', async () => {
    const project = await createProject(SQL);
    const schemas = { box: { shop: ['a', 'b'] }, other: { shop: ['a'] } };
    write(project, { schemas, globalFilter: 'tenant = 1' });
    await project.json('extract');
    await project.source.query('alter table b rename tenant to org');
    assert.match(await refusal(project), /Field `tenant` was renamed to `org` in shop\.public\.b/);
    assert.deepEqual(await project.targetSchemas(), ['_tidemark', 'other']);
    assert.equal(await ids(project, 'other.a'), '1');

    await project.json('extract');
    await project.json('extract');
    assert.match(await refusal(project, '--dry-run'), /renamed to `org`/);
    const checked = await project.run('check');
    assert.equal(checked.code, 1);
    assert.match(checked.stdout + checked.stderr, /main\.catalog\.yaml:\d+:19.*renamed to `org`.*lost-filter/);

    write(project, { schemas, globalFilter: ['tenant = 1', 'org = 1'] });
    await project.json('populate', 'qa');
    await project.json('populate', 'qa');
    assert.equal(await ids(project, 'box.b'), '1');
  });

  it('fails for a dropped field and for one in another letter case, though the tables would be left out', async () => {
    const project = await createProject(SQL + tenanted('c'));
    const settings = { globalFilter: '"tenant" = 1', unfiltered: 'skip' };
    write(project, settings);
    await project.json('extract');
    await project.source.query('alter table b drop tenant; alter table c rename tenant to "Tenant"');
    assert.match(await refusal(project), /removed from shop\.public\.b[^]*is spelt `Tenant` in shop\.public\.c/);
    write(project, { ...settings, tableFilters: [{ filter: 'true', tables: ['b', 'c'] }] });
    await project.json('populate', 'qa');
    assert.deepEqual([await ids(project, 'box.a'), await ids(project, 'box.b')], ['1', '1,2']);
  });

  it('fails by what the sandbox remembers, for a filter of the run and with no metadata file', async () => {
    const project = await createProject(SQL);
    write(project, {});
    await project.json('populate', 'qa', '--global-filter', 'tenant = 1');
    await project.source.query('alter table b rename tenant to org');
    rmSync(join(project.folder, 'metadata'), { recursive: true });
    assert.match(await refusal(project, '--global-filter', 'tenant = 1'), /`tenant` was removed from shop\.public\.b/);
    await project.json('populate', 'qa', '--global-filter', 'tenant = 1', '--global-filter', 'org = 1');
    await refusal(project, '--global-filter', 'tenant = 1');
    assert.equal(await ids(project, 'box.b'), '1');
  });

  it("fails for a table that was renamed out of a table filter's glob", async () => {
    const project = await createProject(tenanted('log_a') + tenanted('log_b'));
    write(project, { tableFilters: [{ filter: 'tenant = 1', tables: ['log_*'] }] });
    await project.json('extract');
    await project.source.query('alter table log_b rename to old; alter table old add note text');
    assert.match(await refusal(project), /shop\.public\.old has taken the place of public\.log_b/);
    await project.json('extract');
    await project.source.query('alter table old rename to older');
    await project.json('extract');
    assert.match(await refusal(project), /shop\.public\.older has taken the place of public\.log_b/);

    write(project, { tableFilters: [{ filter: 'tenant = 1', tables: ['log_a', 'older'] }] });
    await project.json('populate', 'qa');
    assert.equal(await ids(project, 'box.older'), '1');
    await project.json('extract');
    assert.doesNotMatch(readFileSync(join(project.folder, 'metadata/shop.json'), 'utf8'), /log_b/);
  });

  it('fails for a table that has only some of its fields, unless another filter covers those', async () => {
    const project = await createProject(`${SQL} alter table a add live bool default true`);
    write(project, { globalFilter: 'tenant = 1 and live' });
    assert.match(await refusal(project), /does not apply to shop\.public\.b, for lack of `live`/);
    write(project, { globalFilter: ['tenant = 1 and live', 'tenant = 1'] });
    await project.json('populate', 'qa');
    assert.equal(await ids(project, 'box.b'), '1');
  });
});

describe('a disabled field', () => {
  it('does not reach a sandbox under a new name', async () => {
    const project = await createProject(SQL);
    write(project, {}, { defaults: { fields: { tenant: false } } });
    await project.json('extract');
    await project.source.query('alter table b rename tenant to org');
    assert.match(await refusal(project), /`tenant` was renamed to `org`/);
  });

  it("leaves the rows of an appended sandbox, whose users' own columns stay", async () => {
    const project = await createProject(
      `create table t (id int, card text not null); insert into t values (1, '4111')`,
    );
    write(project, { writeMode: 'append' });
    await project.json('populate', 'qa');
    await project.target.query(`alter table box.t add mine text default 'x'`);
    write(project, { writeMode: 'append' }, { defaults: { fields: { card: false } } });
    await project.json('populate', 'qa');
    assert.deepEqual(await project.target.query('select card, mine from box.t'), [
      [null, 'x'],
      [null, 'x'],
    ]);
  });
});
