import assert from 'node:assert/strict';
import { postgresMajor } from '../../support/postgres';
import { createProject, objectNamed, type Project } from '../../support/project';
import { refusal } from './populate-fixture';
import { sandboxOf, valuesOf } from './subset-fixture';

async function populated(sql: string): Promise<Project> {
  const project = await createProject(sql);
  sandboxOf(project, {});
  // The second time, the tables are there.
  for (let turn = 0; turn < 2; turn++) await project.json('populate', 'qa');
  return project;
}

describe("a sandbox with PostgreSQL's own structure", () => {
  it('has checks, other indexes, generated columns and enums, and lists what it lacks', async () => {
    const project =
      await populated(`create type mood as enum ('sad', 'glad'); create function mine(int) returns boolean immutable return true;
      create table t (id int primary key check (id > 0), email text, mood mood default 'sad' check (mood > 'sad' or id > 1), moods mood[],
        twice int generated always as (id * 2) stored, constraint own check (mine(id)), constraint luck check (random() < 2));
      create unique index by_email on t (lower(email)) where mood = 'glad';
      create function noted() returns trigger language plpgsql as 'begin return new; end';
      create trigger audit before insert on t for each row execute function noted();
      insert into t values (1, 'A', 'glad', '{sad}')`);
    const insert = (values: string) =>
      project.target.query(`insert into box.t (id, email, mood) values ${values} returning twice`);
    await assert.rejects(insert(`(0, 'b', 'glad')`), /t_id_check/);
    await assert.rejects(insert(`(2, 'a', 'glad')`), /by_email/);
    await assert.rejects(insert(`(2, 'b', 'odd')`), /enum/);
    assert.deepEqual(await insert(`(2, 'a', default)`), [['4']]);

    await project.source.query(`alter type mood add value 'calm' before 'glad'`);
    await project.source.query(
      `insert into t values (2, 'b', 'calm'); alter table t drop twice; alter table t add twice int generated always as (id * 3) stored`,
    );
    const { warnings } = objectNamed(await project.json('populate', 'qa'), 't');
    assert.deepEqual((await project.target.query('select mood, moods, twice from box.t order by 1')).map(String), [
      'calm,,6',
      'glad,{sad},3',
    ]);
    assert.match(
      warnings.join('\n'),
      /The constraint own was left out[^]*Not carried over: the expression of "twice", the check luck, the trigger audit/,
    );
  });

  it('follows a default that has changed', async () => {
    const project = await populated('create table t (id int, v int default 1, w text)');
    await project.source.query(`alter table t alter v set default 2, alter w set default 'new'`);
    await project.json('populate', 'qa');
    assert.deepEqual(await project.target.query('insert into box.t (id) values (1) returning v, w'), [['2', 'new']]);
  });

  it('has keys that behave as in the source', async function () {
    if (postgresMajor('source') < 15) this.skip();
    const project = await populated(`create extension citext;
      create table parent (shop int, id int, primary key (shop, id)); insert into parent values (1, 1);
      create table t (shop int not null, p int, a int unique nulls not distinct, b int unique deferrable initially deferred, c citext unique,
        foreign key (shop, p) references parent on delete set null (p));
      insert into t values (1, 1, null, 1, 'Ab')`);
    await assert.rejects(project.target.query(`insert into box.t values (1, null, null, 2, 'x')`), /\(a\)|_a_/);
    await assert.rejects(project.target.query(`insert into box.t values (1, null, 2, 2, 'aB')`), /_c_/);
    await project.target.query(
      `begin; insert into box.t values (1, null, 2, 1, 'x'); delete from box.t where a = 2; commit`,
    );
    await project.target.query('delete from box.parent');
    assert.deepEqual(await project.target.query('select shop, p from box.t'), [['1', null]]);
  });

  it('gives new ids that collide with none, from a shared sequence and below a very high id', async () => {
    const project = await populated(`create sequence ids; create table a (id int primary key default nextval('ids'));
      create table b (id int primary key default nextval('ids')); insert into a values (1), (4); insert into b values (2), (3);
      create table t (id serial primary key); insert into t values (1), (2), (2147483647)`);
    await project.target.query(
      'insert into box.b default values; insert into box.a default values; insert into box.t default values',
    );
    assert.deepEqual(await Promise.all(['a', 'b', 't'].map((name) => valuesOf(project, `box.${name}`))), [
      '1 4 6',
      '2 3 5',
      '1 2 3 2147483647',
    ]);
  });

  it('computes a column from masked values, or refuses to copy it', async () => {
    const project = await createProject(`create function mine(text) returns text immutable return $1;
      create table t (email text, loud text generated always as (upper(email)) stored, same text generated always as (mine(email)) stored);
      insert into t values ('real@shop.test')`);
    sandboxOf(project, { masks: { 't.email': 'email' } });
    assert.match(await refusal(project), /"same" of t is computed from "email"/);
    sandboxOf(project, { masks: { 't.email': 'email', 't.same': 'blank' } });
    await project.json('populate', 'qa');
    assert.match(await valuesOf(project, 'box.t', 'loud'), /@EXAMPLE.COM$/);
  });
});
