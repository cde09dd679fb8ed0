import assert from 'node:assert/strict';
import { tableLock } from '../../../server/src/engine/state/tables';
import { until } from '../../support/until';
import { projectAt } from './fixture';

describe('a registered load', () => {
  it('stores nothing if its level changed while it waited for the table', async () => {
    const project = await projectAt('registered');
    await project.load();
    const demotion = await project.target.session();
    await demotion.query(`select pg_advisory_lock(${tableLock({ schema: 'shop', table: 't' })})`);
    const loading = project.loadError();
    const waits = `select 1 from pg_stat_activity where datname = current_database() and wait_event = 'advisory'`;
    await until('the load to wait', async () => (await project.target.query(waits)).length > 0);
    await demotion.query(`update _tidemark_control.levels set level = 'addressed' where subject = 'shop.public.t';
      delete from _tidemark.profiles`);
    await demotion.close();
    assert.match(await loading, /made addressed while this run was under way/);
    assert.equal(await project.target.value('select count(*) from _tidemark.profiles'), '0');
  });
});
