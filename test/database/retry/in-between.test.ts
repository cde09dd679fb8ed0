import assert from 'node:assert/strict';
import { changes, createProject } from '../../support/project';
import { succeeded } from './fixture';
import { closeRelays, slowTunnel, throughRelay } from './relays';

describe('a healthy server with something in between', () => {
  afterEach(closeRelays);

  it('may be silent while a tunnel still passes on the rows', async () => {
    const project = await createProject(`create table t as select repeat('x', 1500000) v`);
    project.catalog({ t: {} });
    await throughRelay(project, 'LAKE_URL', slowTunnel(300_000));
    const report = await succeeded(project.start('load', '--json'));
    assert.doesNotMatch(report.notices, /trying again/);
    assert.deepEqual(changes(report), { inserted: 1 });
  });
});
