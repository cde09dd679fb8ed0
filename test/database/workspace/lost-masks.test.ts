import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, type Project } from '../../support/project';
import { refusal } from './populate-fixture';
import { dumpOf, sandboxOf, valuesOf } from './subset-fixture';

const SHOP = `create table people (id int primary key); insert into people values (7770001);
  create table cards (person int primary key references people); insert into cards values (7770001);
  create table uses (card int references cards, n int); insert into uses values (7770001, 1);
  create table staff (desk text) inherits (people); insert into staff values (7770002, 'a')`;
const DROP = 'alter table cards drop constraint cards_person_fkey; alter table staff no inherit people';
const KEY = { people: { fields: { id: { mask: 'permute' } } } };
const NONE = { cards: { fields: { person: { mask: 'none' } } }, staff: { fields: { id: { mask: 'none' } } } };
const REAL = /777000\d/;

const metadataOf = (project: Project) => join(project.folder, 'metadata', 'shop.json');

describe('a mask that came through a key', () => {
  for (const [command, workspace, objects] of [
    [['load'], {}, KEY],
    [['populate', 'qa'], { masks: { 'people.id': 'permute' } }, {}],
  ] as const) {
    const run = async (project: Project) => {
      const { code, stdout, stderr } = await project.run(...command);
      assert.equal(code, 0, stdout + stderr);
    };
    const schema = command[0] === 'load' ? 'shop' : 'box';

    it(`outlasts the key, extractions and a rename in a ${command[0]}, until the catalog takes it out`, async () => {
      const project = await createProject(SHOP);
      sandboxOf(project, workspace, objects);
      await project.json('extract');
      await run(project);
      for (const change of [DROP, 'alter table cards rename person to holder', 'select']) {
        await project.source.query(change);
        await run(project);
        assert.doesNotMatch(dumpOf(project), REAL);
        await project.json('extract');
      }
      assert.equal(await valuesOf(project, `${schema}.uses`, 'card'), await valuesOf(project, `${schema}.people`));
      sandboxOf(project, {});
      await run(project);
      assert.equal(await valuesOf(project, `${schema}.uses`, 'card'), '7770001');
      await project.json('extract');
      assert.doesNotMatch(readFileSync(metadataOf(project), 'utf8'), /goneKeys/);
    });

    it(`stops a ${command[0]} where no metadata file knows of the key`, async () => {
      const project = await createProject(SHOP);
      sandboxOf(project, workspace, objects);
      await run(project);
      await project.source.query(DROP);
      rmSync(metadataOf(project), { force: true });
      const errors = command[0] === 'load' ? JSON.stringify(await project.failedRun()) : await refusal(project);
      assert.match(errors, /person.* had the mask of public.people.id.*none.*references/);
      assert.doesNotMatch(dumpOf(project), REAL);
      const own = { ...NONE, uses: { fields: { card: { mask: 'none' } } } };
      sandboxOf(project, workspace, { ...objects, ...own });
      await run(project);
      assert.equal(await valuesOf(project, `${schema}.cards`, 'person'), '7770001');
    });
  }

  it('is not lost with a key that is renamed or dropped, or whose mask is misspelt', async () => {
    const project = await createProject(SHOP);
    sandboxOf(project, {}, KEY);
    await project.json('load');
    sandboxOf(project, {}, { people: { fields: { id: { mask: 'permuet' } } } });
    await project.run('load');
    assert.doesNotMatch(dumpOf(project), REAL);
    sandboxOf(project, {}, KEY);
    await project.target.query('drop table shop.uses');
    for (const change of ['alter table people rename id to no', `${DROP}; drop table people`]) {
      await project.source.query(change);
      assert.match(await project.loadError('shop.uses'), /had the mask of public.people.id/);
    }
  });
});
