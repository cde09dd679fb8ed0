import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { databaseExists, runQuery } from '../../../server/src/db/connect';
import { beginCreation, dataFolder, makeDirectory } from '../../../server/src/db/postgres/embedded/layout';
import { lock } from '../../../server/src/db/postgres/embedded/lock';
import { scope, valueOf } from './databases';

const WRITER = `(async () => {
  const { openSession } = require(${JSON.stringify(require.resolve('../../../server/src/db/connect'))});
  const session = await openSession(JSON.parse(process.argv[1]), { create: 'yes' });
  await session.query('create table public.t as select 1 as n');
  await session.transaction(async () => {
    await session.query('insert into public.t select generate_series(1, 50000)');
    console.log('writing');
    await session.query('do $$ begin loop end loop; end $$');
  });
})()`;

describe("an embedded database's files", () => {
  const open = scope();

  it('are not made by a source, or by a session in memory', async () => {
    const endpoint = open.embedded();
    await assert.rejects(open.source(endpoint), /does not exist yet.*tidemark query --connection shop/);
    assert.equal(await valueOf(await open.session(endpoint, { create: 'in-memory' }), 'select 1'), '1');
    assert.equal(existsSync(dirname(endpoint.directory)), false);
  });

  it('are made anew after an interrupted creation, and ignored by git', async () => {
    const endpoint = open.embedded();
    makeDirectory(endpoint.directory);
    beginCreation(endpoint.directory);
    mkdirSync(dataFolder(endpoint.directory));
    writeFileSync(join(dataFolder(endpoint.directory), 'PG_VERSION'), '');
    assert.equal(await databaseExists(endpoint), false);
    await runQuery(endpoint, 'create table t ()');
    assert.equal(await databaseExists(endpoint), true);
    assert.deepEqual(readdirSync(endpoint.directory).sort(), ['data', 'identity']);
    assert.equal(readFileSync(join(endpoint.directory, '../.gitignore'), 'utf8'), '*\n');
  });

  it('are locked against a second process, and whole after the first is killed', async () => {
    const endpoint = open.embedded();
    const writer = spawn(process.execPath, ['--import', 'tsx', '-e', WRITER, JSON.stringify(endpoint)], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    let waiting;
    try {
      await once(writer.stdout, 'data');
      await assert.rejects(lock(endpoint, undefined, 0), new RegExp(`in use by process ${writer.pid} `));
      await assert.rejects(open.session(endpoint, { signal: AbortSignal.timeout(50) }), /cancelled/);
      waiting = open.session(endpoint);
    } finally {
      writer.kill('SIGKILL');
    }
    assert.equal(await valueOf(await waiting, 'select array_agg(n) from public.t'), '{1}');
  });
});
