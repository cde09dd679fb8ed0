/** Whatever happens to a PostgreSQL table or to its copy, a load by transaction ids leaves what `load --full` does. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { Session } from '../support/postgres';
import { changes, createProject, removeProjects, type Project } from '../support/project';

const COLUMNS = 'id int primary key, v text, mood mood, pair pair, moods mood[]';
const TYPES = `create type mood as enum ('glad', 'sad'); create type pair as (a int, b mood);
  create table allowed as select generate_series(1, 200) as id; create table spare (${COLUMNS});
  insert into spare values (150, 'spare'); create function passes(int) returns boolean return true;`;
const TABLES = {
  plain: `create table t (${COLUMNS})`,
  partitioned: `create table t (${COLUMNS}) partition by range (id);
    create table low partition of t for values from (0) to (3); create table high partition of t for values from (3) to (100)`,
};
const ROWS = `insert into t select n, 'v', 'glad', (n, 'sad')::pair, '{glad}' from generate_series(1, 6) n`;
const FILTERS = [undefined, undefined, 'id in (select id from allowed)', 'passes(id)', "v <> 'v2'"];

/** `#` is an id. A statement that does not fit the table as it then is fails, and is passed over. */
const WRITES = [
  "insert into t values (#, 'v#')",
  "insert into t values (# + 10, 'v#')",
  "update t set v = v || '#' where id = #",
  "update t set v = 'v#'",
  'update t set id = id + 20 where id = #',
  'delete from t where id = #',
  "delete from t where id = #; insert into t values (# + 30, 'in its place')",
  "savepoint s; update t set v = 'saved' where id = #; release s",
  "savepoint s; update t set v = 'undone' where id = #; rollback to s",
  'select from t where id = # for update',
];
/** None of these leaves a later transaction's id on the rows that it changes. */
const UNSEEN = [
  "alter type mood rename value 'glad' to 'glad#'",
  "alter type mood rename value 'sad' to 'sad#'",
  'alter type pair add attribute c# int',
  'alter type pair drop attribute a',
  'alter table t drop v; alter table t add v text default #',
  'alter table t rename v to swap; alter table t add v text; alter table t drop swap',
  'alter table t detach partition low',
  'alter table t detach partition low; alter table t attach partition spare for values from (100) to (200)',
  'alter table t attach partition low for values from (0) to (3)',
  'alter table t attach partition spare for values from (100) to (200)',
  'truncate low',
  'alter table spare inherit t',
  'alter table spare no inherit t',
  'alter table t rename to swap; alter table spare rename to t; alter table swap rename to spare',
  'delete from allowed where id = #',
  'insert into allowed select generate_series(1, 9)',
  'create or replace function passes(int) returns boolean return $1 <> #',
  'alter table t enable row level security; create policy p on t using (id in (select id from allowed))',
  'alter policy p on t using (id <> #)',
  'alter table t disable row level security',
  'vacuum freeze t',
  'vacuum full t',
];
/** `@` is the copy. */
const EDITS = [
  "update @ set v = 'edited' where id = #",
  'delete from @ where id = #',
  'insert into @ (id) values (# + 50)',
  'delete from @ where id = #; insert into @ (id) values (# + 60)',
  'update @ set _deleted_at = null',
  'alter table @ drop v cascade; alter table @ add v text',
  "alter table @ alter v type text using 'rewritten'",
  'truncate @',
  'vacuum freeze @',
];

const statement = (texts: string[]) =>
  fc.tuple(fc.constantFrom(...texts), fc.integer({ min: 1, max: 7 })).map(([sql, id]) => sql.replaceAll('#', `${id}`));
const step = (on: 'source' | 'open source' | 'target' | 'open target', texts: string[], weight: number) => ({
  weight,
  arbitrary: statement(texts).map((sql) => ({ on, sql })),
});
const anyStep = fc.oneof(
  step('source', WRITES, 4),
  step('open source', WRITES, 2),
  step('source', UNSEEN, 4),
  step('target', EDITS, 1),
  step('open target', ['insert into @ (id) values (# + 70)'], 1),
);

export const mirrorHistories = fc.record({
  table: fc.constantFrom('plain', 'partitioned'),
  where: fc.constantFrom(...FILTERS),
  settings: fc.constantFrom({}, {}, { deletes: 'soft' }, { deletes: 'ignore' }, { mergeStrategy: 'history' }),
  rounds: fc.array(fc.array(anyStep, { minLength: 1, maxLength: 2 }), { minLength: 4, maxLength: 6 }),
});
type MirrorHistory = typeof mirrorHistories extends fc.Arbitrary<infer T> ? T : never;

const COPIES = ['shop.t', 'oracle.t'];
const attempt = (session: Session, sql: string) =>
  session.query(`set lock_timeout = 10`).then(() => session.query(sql).catch(() => session.query('rollback')));

/** Of the times that a load writes, only whether there is one can be the same in both copies. */
function rowsOf(project: Project, copy: string) {
  return project.target.query(`select to_jsonb(t) - '{_loaded_at,_deleted_at,_valid_from,_valid_to}'::text[],
    coalesce(to_jsonb(t) ->> '_deleted_at', to_jsonb(t) ->> '_valid_to') is null from ${copy} t order by 1, 2`);
}

/** Answers with the number of loads that went by transaction ids. */
export async function playMirror({ table, where, settings, rounds }: MirrorHistory): Promise<number> {
  const project = await createProject(`${TYPES} ${TABLES[table]}; ${ROWS}`);
  try {
    const reader = await project.sourceServer.createLogin();
    await project.source.query(`grant select on all tables in schema public to ${reader.user}`);
    project.env.SHOP_URL = project.source.urlFor(reader);
    const objects = { t: { ...settings, where, candidateKey: 'id' } };
    project.catalog({}, {}, { sources: { shop: { objects }, oracle: { connection: 'shop', objects } } });
    const { source, target } = project;
    const [writer, slow, editor, slowEditor] = await Promise.all(
      [source, source, target, target].map((database) => database.session()),
    );
    assert.ok(writer && slow && editor && slowEditor);

    let followed = 0;
    for (const steps of [[], ...rounds, []]) {
      for (const { on, sql } of steps) {
        if (on === 'source') await attempt(writer, sql.startsWith('savepoint') ? `begin; ${sql}; commit` : sql);
        if (on === 'open source') await attempt(slow, `begin; ${sql}`);
        if (on === 'target') for (const copy of COPIES) await attempt(editor, sql.replaceAll('@', copy));
        // The load may have to alter its table, so this transaction takes its id now and writes afterwards.
        if (on === 'open target') await attempt(slowEditor, 'begin; select pg_current_xact_id()');
      }
      const load = async (...args: string[]) => {
        const { code, stdout } = await project.run('load', ...args, '--allow-deletes', '--json');
        return { code, report: JSON.parse(stdout).objects?.[0], stdout };
      };
      const [quick, oracle] = [await load('shop'), await load('oracle', '--full')];
      assert.equal(quick.code, oracle.code, quick.stdout + oracle.stdout);
      if (quick.code !== 0) break;
      assert.deepEqual(await rowsOf(project, 'shop.t'), await rowsOf(project, 'oracle.t'));
      assert.deepEqual(changes(quick.report), changes(oracle.report));
      if (quick.report.method === 'transactions') followed++;

      const late = steps.filter(({ on }) => on === 'open target');
      for (const { sql } of late) await attempt(slowEditor, COPIES.map((copy) => sql.replace('@', copy)).join(';'));
      await Promise.all([slow.query('commit'), slowEditor.query('commit')]);
    }
    return followed;
  } finally {
    await removeProjects();
  }
}
