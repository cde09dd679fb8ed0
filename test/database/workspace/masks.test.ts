import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { changes, createProject, objectNamed, type Project, type Settings } from '../../support/project';
import { refusal } from './populate-fixture';
import { dumpOf, foreignKeysIn, sandboxOf, valuesOf } from './subset-fixture';

const SHOP = `create table people (id int primary key, email text unique, card char(12), born date, n text, at timestamptz default now());
  insert into people values (7770001, 'REAL1@shop.test', 'REAL 4111', '1977-07-07', '1'), (7770002, 'REAL2@shop.test', null, null, 'two');
  create table orders (id int primary key, person bigint references people); insert into orders values (1, 7770001)`;
const MASKED = {
  id: { mask: 'permute' },
  email: { mask: 'email' },
  card: { mask: 'scramble' },
  born: { mask: 'shiftDate' },
};
const REAL = /REAL|777000\d|1977-07-07/;

/** Runs commands, whatever becomes of them, and gives all that they printed. */
async function printedBy(project: Project, ...commands: string[]): Promise<string> {
  let printed = '';
  for (const command of commands) {
    const { stdout, stderr } = await project.run(...command.split(' '), '--debug');
    printed += `${command}\n${stdout}${stderr}`;
  }
  return printed;
}

function filesOf({ folder }: Project): string {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
    (it) => it.isFile() && it.parentPath !== join(folder, 'drops'),
  );
  return files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join('\n');
}

describe('masks', () => {
  it('let no real value into the target, a file or the output, with rejects and failures', async () => {
    const project = await createProject(SHOP);
    const people = (more: Settings) => ({
      people: { fields: { ...MASKED, n: { type: 'integer' } }, sampleProbability: 1, ...more },
    });
    const subset = { subset: true, tableFilters: [{ tables: ['people'], filter: "email like 'R%'" }] };
    sandboxOf(project, subset, people({}));
    let printed = await printedBy(project, 'load', 'populate qa');
    assert.match(printed, /load\n[^]*1 row was rejected[^]*populate qa\n[^]*1 row was rejected/);
    sandboxOf(project, subset, people({ where: 'email::int > 0' }));
    printed += await printedBy(project, 'load', 'populate qa');
    assert.match(printed, /withheld[^]*withheld/);

    sandboxOf(project, { ...subset, rejectionThreshold: 1 }, people({ rejectionThreshold: 1 }));
    printed += await printedBy(project, 'load --dry-run', 'load', 'populate qa --dry-run', 'populate qa');
    assert.equal((await project.run('verify')).code, 0);
    await project.source.query(`update people set card = 'REAL 5555'`);
    printed += await printedBy(
      project,
      'verify',
      'rejects',
      'profile shop.people --exact',
      `publish shop.people --to ${project.folder}/p.csv`,
    );
    for (const schema of ['shop', 'box']) {
      assert.equal(
        await project.target.value(`select count(*) from ${schema}.orders join ${schema}.people p on p.id = person`),
        '1',
      );
    }
    assert.equal(await foreignKeysIn(project), '1');
    assert.match(dumpOf(project), /@example\.com/);
    for (const text of [printed, dumpOf(project), filesOf(project)]) assert.doesNotMatch(text, REAL);
  });

  it("keep a file's real values out of its rejects and warnings, and refuse a filter on them", async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'csv:drops';
    project.write('drops/t.csv', 'id,phone,n\n1,777000123,1\n2,777000124,two\n3,REAL,3,4\n4,REAL\0,5\n');
    const t = { rejectionThreshold: 9, fields: { phone: { mask: 'scramble', type: 'text' }, n: { type: 'integer' } } };
    sandboxOf(project, {}, { t });
    const printed = await printedBy(project, 'load', 'rejects');
    assert.match(await valuesOf(project, 'shop.t', 'phone'), /^\d{9}$/);
    for (const text of [printed, dumpOf(project), filesOf(project)]) assert.doesNotMatch(text, REAL);
    sandboxOf(project, { globalFilter: "phone like '7%'" }, { t });
    assert.match(await refusal(project), /a file's filter is applied in the target/);
  });

  it('replace the real values of a loaded table, and those of another secret', async () => {
    const project = await createProject(SHOP);
    const people = { rejectionThreshold: 1, sampleProbability: 1 };
    sandboxOf(project, { readFrom: 'target' }, { people: { ...people, fields: { n: { type: 'integer' } } } });
    await project.json('load');
    sandboxOf(
      project,
      { readFrom: 'target' },
      { people: { ...people, fields: { ...MASKED, n: { type: 'integer' } } } },
    );
    const stale = await printedBy(project, 'verify', 'populate qa', `publish shop.people --to ${project.folder}/p.csv`);
    assert.equal(
      stale.match(
        /^(verify|populate|publish).*\n(?:(?!^(populate|publish)).*\n)*?.*mask of "\w+" or its secret has changed/gm,
      )?.length,
      3,
    );
    assert.match(await printedBy(project, 'profile shop.orders'), /mask of "person"/);
    assert.deepEqual(changes(objectNamed(await project.json('load'), 'orders')), { inserted: 1, deleted: 1 });
    assert.doesNotMatch(dumpOf(project), REAL);

    const first = await valuesOf(project, 'shop.people', 'email');
    assert.deepEqual((await project.json('load')).objects.map(changes), [{}, {}]);
    project.env.MASK_SECRET = 'another secret, as long';
    await project.json('load', 'shop.people');
    assert.match(await refusal(project), /copy of shop.public.orders is out of date/);
    await project.json('load');
    assert.notEqual(await valuesOf(project, 'shop.people', 'email'), first);
    project.env.MASK_SECRET = 'short';
    assert.match(objectNamed(await project.failedRun(), 'people').error ?? '', /fewer than 16/);
  });

  it('empty a table that keeps more than its source only with --yes', async () => {
    const project = await createProject(SHOP);
    sandboxOf(project, {}, { people: { mergeStrategy: 'history' } });
    await project.json('load');
    sandboxOf(project, {}, { people: { mergeStrategy: 'history', fields: MASKED } });
    assert.match(await project.loadError('shop.people'), /would lose the versions.*--yes/);
    await project.json('load', '--yes');
    assert.doesNotMatch(dumpOf(project), REAL);
  });

  for (const grant of ['', '(id, email, card, born, n, at)']) {
    it(`take a slow commit and a deletion under a masked key, for a login with SELECT ${grant}`, async () => {
      const project = await createProject(SHOP);
      const login = await project.sourceServer.createLogin();
      await project.source.query(`grant select ${grant} on people to ${login.user}`);
      project.env.SHOP_URL = project.source.urlFor(login);
      const people = { mergeStrategy: 'incremental', watermark: 'at', deletes: 'hard', fields: MASKED };
      sandboxOf(project, {}, { people, orders: { enabled: false } });
      await project.load();
      await project.source
        .query(`update people set card = 'late', at = now() - interval '1 day' where id = 7770001; delete from people where id = 7770002;
        insert into people (id, at) values (3, now() + interval '0.1 s')`);
      assert.deepEqual(changes(await project.load()), { inserted: 1, updated: 1, deleted: 1 });
      assert.equal((await project.run('verify')).code, 0);
    });
  }

  it('do not lose a field that is renamed, nor a foreign key that is dropped', async () => {
    const project = await createProject(`${SHOP}; create table staff (email text)`);
    sandboxOf(project, { masks: { '*.email': 'email', 'people.id': 'permute' } });
    await project.json('populate', 'qa');
    await project.source.query('alter table people rename email to mail');
    assert.match(await refusal(project), /renamed to `mail`.*Add `people.mail` under `masks`/);
    await project.json('extract');
    assert.match((await project.run('check')).stdout, /lost-mask/);

    sandboxOf(project, {}, { people: { fields: { id: { mask: 'permute' } } } });
    await project.source.query('alter table orders drop constraint orders_person_fkey');
    await project.json('load');
    assert.doesNotMatch(await valuesOf(project, 'shop.orders', 'person'), REAL);
  });

  it("leave no real value in a sandbox that had them: not in appended rows, nor in a view's table", async () => {
    const project = await createProject(`${SHOP}; create view mailing as select email as address from people`);
    sandboxOf(project, {});
    await project.json('populate', 'qa');
    const masks = { 'people.email': 'email' };
    sandboxOf(project, { masks, writeMode: 'append' });
    assert.match(await refusal(project), /mask of "email".*writeMode: overwrite/);
    sandboxOf(project, { masks });
    await project.json('populate', 'qa');
    assert.doesNotMatch(dumpOf(project), /shop\.test/);
    sandboxOf(project, { masks, schemas: { box: { shop: ['people', 'mailing'] } } });
    assert.equal(objectNamed(await project.json('populate', 'qa'), 'mailing').inserted, 2);
  });

  it('stop a load, and show in a check, until a field that is computed from a masked one is settled', async () => {
    const project = await createProject(`create table t ("E mail" text, upper int,
        loud text generated always as (upper("E mail")) stored, size int generated always as (length("E mail")) stored);
      insert into t values ('REAL@shop.test')`);
    const fields = { 'E mail': { mask: 'email' }, upper: { mask: 'blank' } };
    sandboxOf(project, {}, { t: { fields } });
    assert.match(await project.loadError(), /t\.loud is computed from `E mail`.*`none`[^]*t\.size is computed/);
    assert.match((await project.run('check')).stdout, /t\.loud is computed from `E mail`/);
    sandboxOf(project, {}, { t: { fields: { ...fields, loud: { mask: 'hash' }, size: { mask: 'none' } } } });
    await project.load();
    assert.doesNotMatch(dumpOf(project), REAL);
  });

  it('stop a load of a field that only an inheriting table computes from a masked one', async () => {
    const project = await createProject(`create table t (email text, loud text);
      create table heir (loud text generated always as (upper(email)) stored) inherits (t)`);
    sandboxOf(project, {}, { t: { fields: { email: { mask: 'email' } } }, heir: { enabled: false } });
    assert.match(await project.loadError(), /t\.loud is computed from `email`/);
  });

  it('keep an enum where they give its labels, and say so where they make it text', async () => {
    const project = await createProject(`create type mood as enum ('sad', 'ok');
      create table t (a mood, b mood, c mood default 'ok', d mood[]); insert into t values ('sad', 'sad', 'sad', '{sad}')`);
    const masks = { 't.a': 'blank', 't.b': { value: 'ok' }, 't.d': 'blank' };
    const types = () =>
      project.target.query('select pg_typeof(a), pg_typeof(b), b, pg_typeof(c), pg_typeof(d) from box.t');
    sandboxOf(project, { masks });
    assert.deepEqual(objectNamed(await project.json('populate', 'qa'), 't').warnings, []);
    assert.deepEqual(await types(), [['box.mood', 'box.mood', 'ok', 'box.mood', 'box.mood[]']]);
    for (const mask of ['hash', { value: 'other' }]) {
      sandboxOf(project, { masks: { ...masks, 't.c': mask } });
      const { warnings } = objectNamed(await project.json('populate', 'qa'), 't');
      assert.match(warnings.join(), /"c" is text and not the enum mood.*"blank"/);
      assert.deepEqual(await types(), [['box.mood', 'box.mood', 'ok', 'text', 'box.mood[]']]);
    }
  });

  it('give the same values from the source and from a loaded copy', async () => {
    const project = await createProject(SHOP);
    const masks = { 'people.id': 'permute', 'people.card': 'hash' };
    const objects = { people: { fields: { email: { mask: 'email' } } } };
    const rows = [];
    for (const readFrom of ['source', 'target']) {
      sandboxOf(project, { masks, readFrom }, objects);
      await project.json('load');
      await project.json('populate', 'qa');
      rows.push(
        await project.target.query('select * from box.people p left join box.orders on person = p.id order by 1'),
      );
    }
    assert.deepEqual(rows[0], rows[1]);
    sandboxOf(project, { masks, readFrom: 'target', globalFilter: "email = 'x'" }, objects);
    assert.match(await refusal(project), /has only masked values/);
  });
});
