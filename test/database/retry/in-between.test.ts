import assert from 'node:assert/strict';
import { Gate, GATE_FUNCTION } from '../../support/gate';
import { changes, createProject } from '../../support/project';
import { until } from '../../support/until';
import { succeeded } from './fixture';
import { closeRelays, postgresPooler, slowTunnel, throughRelay } from './relays';

describe('a healthy server with something in between', () => {
  afterEach(closeRelays);

  it('is loaded through a pooler whose sessions hold prepared statements of other runs', async () => {
    const project = await createProject('create table t as select 1 id');
    project.catalog({ t: {} });
    await throughRelay(project, 'LAKE_URL', postgresPooler({ leftOver: 'prepare tidemark_0 as select 1' }));
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
  });

  it('may be silent behind a pooler that has no session to spare', async () => {
    const project = await createProject(`${GATE_FUNCTION} create view t as select 1 id where gate()`);
    project.catalog({ t: {} });
    let full = false;
    await throughRelay(project, 'SHOP_URL', postgresPooler({ isFull: () => full }));
    const gate = await Gate.close(project.source);
    const running = project.start('load', '--json');
    const [pid] = await gate.reached();
    full = true;
    const young = `select 1 from pg_stat_activity where pid = $1 and query_start > now() - interval '4 s'`;
    await until('a long silence', async () => (await project.source.query(young, [pid])).length === 0);
    full = false;
    await gate.open();
    const report = await succeeded(running);
    assert.doesNotMatch(report.notices, /trying again/);
    assert.deepEqual(changes(report), { inserted: 1 });
  });

  it('may be silent while a tunnel still passes on the rows', async () => {
    const project = await createProject(`create table t as select repeat('x', 1500000) v`);
    project.catalog({ t: {} });
    await throughRelay(project, 'LAKE_URL', slowTunnel(300_000));
    const report = await succeeded(project.start('load', '--json'));
    assert.doesNotMatch(report.notices, /trying again/);
    assert.deepEqual(changes(report), { inserted: 1 });
  });
});
