import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { Database } from '../../test/support/postgres';
import { secondsOf, startPsql, succeeded } from '../processes';
import type { Measurement, Scenario } from '../scenario';
import { assertWaiting, createStaging, onCopy, recordsSql, runMerge } from '../staging';

/** A second copy of each record, in the writer's transaction, with no number and no index. */
const BARE_TRIGGER = `
  create table app.copies (like app.events);
  create function app.copy() returns trigger language plpgsql as
    $$ begin insert into app.copies select * from arrived; return null; end $$;
  create trigger copy after insert on app.events referencing new table as arrived execute function app.copy()`;

export const streamWriter: Scenario = {
  name: 'stream-writer',
  description: 'COPY of change records into a staging table, without a stream and with one',
  goals: { ratio: 1.8 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const file = join(bench.folder, 'records');
    const psql = (target: Database, ...sql: string[]): Promise<void> =>
      succeeded(startPsql(bench, target, sql, 'pipe'));
    const [bare, streamed] = [await createStaging(bench), await createStaging(bench)];
    await psql(bare, recordsSql(bench.rows, 2024, 'n', `'I'`), `\\copy app.events to '${file}'`, 'truncate app.events');
    await runMerge(bench, streamed);

    async function write(target: Database): Promise<Measurement> {
      return { seconds: await secondsOf(() => psql(target, `\\copy app.events from '${file}'`)) };
    }

    async function writeToStream(target: Database): Promise<Measurement> {
      const measurement = await write(target);
      await assertWaiting(target, bench.rows);
      return measurement;
    }

    async function writeTwice(target: Database): Promise<Measurement> {
      await target.query(BARE_TRIGGER);
      const measurement = await write(target);
      assert.equal(await target.value('select count(*) from app.copies'), String(bench.rows));
      return measurement;
    }

    return {
      floor: { name: 'bare trigger', run: () => onCopy(bench, bare, writeTwice) },
      peer: { name: 'no stream', run: () => onCopy(bench, bare, write) },
      tidemark: { name: 'with stream', run: () => onCopy(bench, streamed, writeToStream) },
    };
  },
};
