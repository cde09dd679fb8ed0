import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { runQuery } from '../../../server/src/db/connect';
import { dataFolder, POSTGRES_MAJOR } from '../../../server/src/db/postgres/embedded/layout';
import { MAX_ROW_BYTES } from '../../../server/src/db/postgres/embedded/memory';
import { scope, valueOf } from './databases';

/** It says when the commit has been answered, and only then closes the database. */
const WRITER = `(async () => {
  const { openSession } = require(${JSON.stringify(require.resolve('../../../server/src/db/connect'))});
  const session = await openSession(JSON.parse(process.argv[1]), { create: 'yes' });
  await session.query(process.argv[2]);
  require('node:fs').writeFileSync(process.argv[3], 'x');
  await session.close();
})()`;

/** PostgreSQL makes these anew when it starts. */
const DISPOSABLE = /pg_internal\.init|postmaster\.|pg_stat\/|pg_subtrans\/|\.gitignore/;

/** The writes and flushes that the system saw, before and after the commit was answered. */
async function traced(directory: string, sql: string) {
  const root = dirname(dirname(directory));
  const [log, mark] = [join(root, 'trace'), join(root, 'answered')];
  const endpoint = JSON.stringify({ kind: 'embedded', name: 'shop', directory });
  const tracing = ['-f', '--seccomp-bpf', '-y', '-s', '0', '-o', log, '-e', 'trace=write,pwrite64,fsync'];
  await promisify(execFile)('strace', [
    ...tracing,
    process.execPath,
    '--import',
    'tsx',
    '-e',
    WRITER,
    endpoint,
    sql,
    mark,
  ]);
  const calls = [...readFileSync(log, 'utf8').matchAll(/(\w+)\(\d+<(\/[^>]*)>/g)].map(([, call, path]) => ({
    isFlush: call === 'fsync',
    path,
  }));
  const answered = calls.findIndex(({ path }) => path === mark);
  assert.ok(answered > 0);
  return { before: calls.slice(0, answered), all: calls };
}

function unflushed(calls: { isFlush: boolean; path: string }[], paths: string[]): string[] {
  const last = new Map(calls.map(({ path, isFlush }) => [path, isFlush]));
  return paths.filter((path) => !last.get(path) && !DISPOSABLE.test(path));
}

describe('an embedded database', () => {
  const open = scope();

  it('flushes all of itself when it is new, and afterwards only what a commit wrote', async () => {
    // strace escapes the letters that the usual folder's name has.
    const root = realpathSync(open.folder('tidemark-flush-'));
    const directory = join(root, '.tidemark', 'shop');
    const created = await traced(directory, 'create table public.t as select 1 as n');
    const flushedEarly = created.before.filter(({ isFlush }) => isFlush);
    const needed = [
      root,
      dirname(directory),
      directory,
      join(directory, 'identity'),
      join(directory, 'data/base/1/1259'),
    ];
    assert.deepEqual(unflushed(flushedEarly, needed), []);
    const everything = readdirSync(directory, { recursive: true, encoding: 'utf8' }).map((it) => join(directory, it));
    assert.deepEqual(unflushed(created.all, everything), []);

    const { before, all } = await traced(directory, 'insert into public.t values (2)');
    const log = before.filter(({ path }) => path.includes('/pg_wal/0')).map(({ path }) => path);
    assert.notDeepEqual(log, []);
    assert.deepEqual(unflushed(before, log), []);
    assert.ok(all.filter(({ isFlush }) => isFlush).length < everything.length / 10);
    assert.equal(readFileSync(join(dataFolder(directory), 'PG_VERSION'), 'utf8').trim(), POSTGRES_MAJOR);
  });

  it('of another major version is named as that, and left alone', async () => {
    const endpoint = open.embedded();
    mkdirSync(dataFolder(endpoint.directory), { recursive: true });
    writeFileSync(join(dataFolder(endpoint.directory), 'PG_VERSION'), '17\n');
    await assert.rejects(runQuery(endpoint, 'select 1'), /made by PostgreSQL 17, and this Tidemark has PostgreSQL \d+/);
    assert.deepEqual(readdirSync(endpoint.directory, { recursive: true }), ['data', 'data/PG_VERSION']);
  });

  it('names a row that is too large for it, and the limit', async () => {
    const session = await open.session(open.embedded(), { create: 'in-memory' });
    await session.query('create table public.t (id int, v text)');
    const letters = Buffer.alloc(MAX_ROW_BYTES / 50, 'a');
    async function* rows() {
      yield* [Buffer.from('1\ta\n4'), Buffer.from('2\t'), ...Array<Buffer>(50).fill(letters), Buffer.from('\n')];
    }
    const copying = session.copyIn({ table: 'public.t', columns: ['id', 'v'], format: 'text' }, rows());
    await assert.rejects(copying, /the row with id = 42 is larger than 250 MB.*Use a PostgreSQL server/);
    assert.equal(await valueOf(session, 'select count(*) from public.t'), '0');
  });
});
