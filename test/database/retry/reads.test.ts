import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProject } from '../../support/project';
import { UNLOCKED } from '../profile/jobs';
import { closeProxies, throughProxy } from './fixture';

const ROWS = 5000;
const SOURCE = `create table t (id int primary key, v text);
  insert into t select n, case n when ${ROWS - 1} then 'zz-late' else repeat('x', 100) end from generate_series(1, ${ROWS}) n`;

describe('a connection that ends near the end of a read', () => {
  afterEach(closeProxies);

  for (const [level, variable] of [
    ['managed', 'LAKE_URL'],
    ['registered', 'LAKE_URL'],
    ['registered', 'SHOP_URL'],
  ] as const) {
    it(`is outlived by publish and profile: ${level}, ${variable}`, async () => {
      const project = await createProject(SOURCE);
      project.catalog({ t: { level, sampleProbability: 0 } }, {}, UNLOCKED);
      await project.load();
      // The stored profile must not be what sets off the fault.
      await project.target.query('delete from _tidemark.profiles');
      const proxy = await throughProxy(project, variable);
      project.env.TIDEMARK_PEER_TIMEOUT = '30s';
      const outliving = async (...args: string[]) => {
        void proxy.at({ seeing: /zz-late/, direction: 'toClient', delivered: false }, () => proxy.cut());
        const { code, stdout, stderr } = await project.run(...args);
        assert.equal(code, 0, stderr);
        assert.match(stderr, /trying again/);
        return stdout;
      };

      await outliving('publish', 'shop.t', '--to', 'out.csv');
      const lines = readFileSync(join(project.folder, 'out.csv'), 'utf8').trimEnd().split('\n');
      const ids = Array.from({ length: ROWS }, (_, at) => `${at + 1}`);
      assert.deepEqual(
        lines.map((line) => line.split(',')[0]),
        ['id', ...ids],
      );
      assert.ok(!project.files().some((name) => name.includes('draft')));
      assert.match(await outliving('profile', 'shop.t', '--exact'), /Rows: +5,000/);
      const { runs } = await project.json('runs');
      assert.deepEqual(
        runs.map(({ kind, status }) => `${kind} ${status}`),
        ['profile succeeded', 'publish succeeded', 'load succeeded'],
      );
      assert.equal(await project.target.value('select count(*) from _tidemark_control.promotions'), '0');
    });
  }
});
