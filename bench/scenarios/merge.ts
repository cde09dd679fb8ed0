import assert from 'node:assert/strict';
import type { Database, Row } from '../../test/support/postgres';
import type { Bench, Measurement, Scenario } from '../scenario';
import { assertWaiting, callTask, createStaging, FIELDS, onCopy, recordsSql, runMerge, runSql } from '../staging';

const VALUES = FIELDS.filter((field) => !['id', 'op'].includes(field));

const HAND_WRITTEN = `
  merge into app.current as t
  using (select distinct on (id) * from app.changes order by id, updated_at desc) as s on t.id = s.id
  when matched and s.op = 'D' then update set _deleted = true
  when matched then update set ${VALUES.map((field) => `${field} = s.${field}`).join(', ')}, op = s.op, _deleted = false
  when not matched then insert values (${FIELDS.map((field) => `s.${field}`).join(', ')}, s.op = 'D')`;

/** With the two writes that a merge can't do without: it remembers the deleted keys, and takes the records off the stream. */
const BARE_STATEMENTS = `
  insert into app.deleted
  select distinct on (id) id, updated_at from app.changes where op = 'D' order by id, updated_at desc
  on conflict (id) do update set updated_at = excluded.updated_at;
  ${HAND_WRITTEN};
  delete from app.changes`;

/** Of each ten records, seven update a key, one deletes a key, one inserts a key and one updates that new key. */
function changesSql(rows: number, into: string): string {
  const id = `case when n % 10 >= 8 then ${rows} + 1 + n / 10 else n * 7919 % ${rows} + 1 end`;
  return recordsSql(rows, 2025, id, `case n % 10 when 7 then 'D' when 8 then 'I' else 'U' end`, into);
}

/** Both sides' tables with `rows` keys, and as many records for each to merge. */
async function createTemplate(bench: Bench): Promise<Database> {
  const target = await createStaging(bench);
  await target.query(recordsSql(bench.rows, 2024, 'n', `'I'`));
  await runMerge(bench, target);
  await target.query(`
    create table app.current as select *, false as _deleted from app.events;
    alter table app.current add primary key (id);
    create table app.changes (like app.events);
    create table app.deleted (id bigint primary key, updated_at timestamptz)`);
  await target.query('vacuum');
  for (const table of ['app.events', 'app.changes']) await target.query(changesSql(bench.rows, table));
  await target.query('vacuum (freeze, analyze)');
  return target;
}

function fingerprint(target: Database, table: string): Promise<Row[]> {
  return target.query(`
    select count(*), sum(hashtextextended((id, ${VALUES.join(', ')})::text, 0)) filter (where not _deleted) from ${table}`);
}

function besideHandWritten(
  name: string,
  by: string,
  ratio: number,
  merge: (bench: Bench, target: Database) => Promise<Measurement>,
): Scenario {
  return {
    name,
    description: `change records into a table of as many rows, by ${by} and by a hand-written MERGE over DISTINCT ON`,
    goals: { ratio },

    async prepare(setting) {
      const bench = { ...setting, server: await setting.postgres() };
      const template = await createTemplate(bench);
      let expected: Row[] = [];

      async function byHand(target: Database): Promise<Measurement> {
        const measurement = await runSql(target, HAND_WRITTEN);
        expected = await fingerprint(target, 'app.current');
        return measurement;
      }

      async function bare(target: Database): Promise<Measurement> {
        const measurement = await runSql(target, BARE_STATEMENTS);
        assert.deepEqual(await fingerprint(target, 'app.current'), expected);
        return measurement;
      }

      async function byTidemark(target: Database): Promise<Measurement> {
        const measurement = await merge(bench, target);
        assert.deepEqual(await fingerprint(target, 'app.events_merge'), expected);
        await assertWaiting(target, 0);
        return measurement;
      }

      // The peer runs first, and its result is what Tidemark must match.
      return {
        peer: { name: 'hand-written', run: () => onCopy(bench, template, byHand) },
        tidemark: { name: by, run: () => onCopy(bench, template, byTidemark) },
        floor: { name: 'bare writes', run: () => onCopy(bench, template, bare) },
      };
    },
  };
}

export const merge = besideHandWritten('merge', 'tidemark', 1.4, runMerge);
export const mergeByCall = besideHandWritten('merge-call', 'CALL', 2, (_, target) => callTask(target));
