import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { JobResults } from '../../../server/src/protocol/jobs';
import { jsonOf, startCli } from '../../support/cli';
import { openWorkbench } from '../../support/editor';
import { descendantsOf, extensionHosts, processes } from '../../support/editor-processes';
import type { Workbench } from '../../support/editor-workbench';
import { disconnected, Gate, GATE_FUNCTION } from '../../support/gate';
import { removeSharedPostgres, sharedPostgres } from '../../support/postgres';
import { until } from '../../support/until';

const CATALOG = `connections:
  shop: \${SHOP}
  lake: \${LAKE}
target: lake
sources:
  shop:
    objects:
      public.orders: {}
batches:
  nightly:
    schedule: 2020-01-01T00:00:00
    steps:
      - load: shop
`;

const WORK = {
  'a load': (editor: Workbench) => editor.treeAction('shop', 'Load'),
  async 'a batch'(editor: Workbench) {
    await editor.page.getByRole('button', { name: 'Workspaces and Batches Section' }).click();
    await editor.treeAction('nightly', 'Run Batch');
    await editor.confirm('Run Batch');
  },
  'the controller': (editor: Workbench) => editor.statusItem('Controller: off').click(),
};

const ENDS = {
  // Leaving the page is how a browser's window closes in order. When a tab only vanishes, its host waits for it to return.
  'its window is closed': (editor: Workbench) => editor.page.goto('about:blank'),
  'its extension host is killed': (_editor: Workbench, host: number) => process.kill(host, 'SIGKILL'),
};

const CASES = [
  ['a load', 'embedded', 'its window is closed'],
  ['a load', 'server', 'its extension host is killed'],
  ['a batch', 'embedded', 'its extension host is killed'],
  ['a batch', 'server', 'its window is closed'],
  ['the controller', 'embedded', 'its window is closed'],
  ['the controller', 'server', 'its extension host is killed'],
] as const;

describe('closing VS Code in mid-run', function () {
  this.timeout(400_000);
  let editor: Workbench;

  afterEach(() => editor?.close());
  after(removeSharedPostgres);

  for (const [work, target, end] of CASES) {
    it(`leaves no process and no lock of ${work} into the ${target} target when ${end}`, async () => {
      const postgres = await sharedPostgres();
      const [shop, lake] = [await postgres.createDatabase(), await postgres.createDatabase()];
      await shop.query(`${GATE_FUNCTION} create view orders as select id from generate_series(1, 30) id where gate()`);
      const gate = await Gate.close(shop);
      const earlier = extensionHosts();
      editor = await openWorkbench({
        'main.catalog.yaml': CATALOG,
        '.env': `SHOP=${shop.url}\nLAKE=${target === 'server' ? lake.url : 'embedded:lake'}\n`,
      });
      const cli = (...args: string[]) => startCli(editor.folder, [...args, '--json']).done;
      const directory = join(editor.folder, '.tidemark', 'lake');
      const locks = () =>
        (existsSync(directory) ? readdirSync(directory) : []).filter((it) => /^(lock|pulse)/.test(it));
      await editor.statusItem('Controller: off').waitFor();
      await editor.showTidemark();
      await WORK[work](editor);
      await gate.reached();

      const host = extensionHosts().find((pid) => !earlier.includes(pid));
      assert.ok(host);
      const family = descendantsOf(host);
      assert.ok(family.some(({ command }) => command.endsWith('cli.js job')));
      assert.equal(locks().length > 0, target === 'embedded');
      await ENDS[end](editor, host);

      const pids = [host, ...family.map(({ pid }) => pid)];
      await until('its processes to end', () => !processes().some(({ pid }) => pids.includes(pid)));
      // The host that takes a killed one's place would start jobs of its own.
      await editor.page.goto('about:blank');
      await until('the lock to go', () => locks().length === 0);
      await disconnected(shop);
      await disconnected(lake);

      await gate.open();
      const { runs } = jsonOf<JobResults['runs']>(await cli('runs'));
      assert.deepEqual([...new Set(runs.map(({ status }) => status))], ['aborted']);
      assert.equal(jsonOf<JobResults['load']>(await cli('load')).objects[0]?.inserted, 30);
    });
  }
});
