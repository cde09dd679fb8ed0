import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { ToJob } from '../../server/src/protocol/jobs';
import { Gate, GATE_FUNCTION } from '../support/gate';
import { createProject } from '../support/project';
import { startProxy } from '../support/proxy';

const CLI = join(__dirname, '..', '..', 'dist', 'cli.js');

describe('a job whose editor has gone', () => {
  it('exits even though its target no longer answers', async () => {
    const project = await createProject(`${GATE_FUNCTION} create view t as select 1 as id where gate()`);
    project.catalog({ t: {} });
    const gate = await Gate.close(project.source);
    const proxy = await startProxy(project.target.port);
    const { folder, env } = project;
    const child = fork(CLI, ['job'], { env: { HOME: folder, TIDEMARK_PEER_TIMEOUT: '1h' }, execArgv: [] });
    try {
      const scope = { folder, secrets: { ...env, LAKE_URL: proxy.route(project.target.url) } };
      child.send({ type: 'start', kind: 'load', request: { selectors: [] }, scope } satisfies ToJob);
      await gate.reached();
      proxy.stall();
      child.disconnect();
      assert.deepEqual(await once(child, 'exit', { signal: AbortSignal.timeout(60_000) }), [1, null]);
    } finally {
      child.kill('SIGKILL');
      await proxy.close();
    }
    await gate.open();
    assert.equal((await project.load()).inserted, 1);
  });
});
