import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CodeCache } from '../../../server/src/cli/code-cache';
import { jsonOf, startCli, type CliResult } from '../../support/cli';

describe('starting the command line', () => {
  const source = Buffer.from('1 + 1');
  const code = Buffer.from('compiled');
  let root: string;
  let temporary: string;

  beforeEach(() => {
    root = fs.mkdtempSync(join(tmpdir(), 'tidemark-start-'));
    temporary = join(root, 'tmp');
    fs.mkdirSync(temporary);
  });
  afterEach(() => fs.rmSync(root, { recursive: true }));

  const cacheFolder = (): string => join(temporary, fs.readdirSync(temporary)[0] ?? '');
  const cacheFiles = (): string[] => fs.readdirSync(cacheFolder()).map((name) => join(cacheFolder(), name));

  function check(where: string, env: Record<string, string> = {}): Promise<CliResult> {
    const catalog = `connections: { a: "embedded:a" }\nsources:\n  a:\n    objects:\n      t:\n        where: ${where}\n`;
    fs.writeFileSync(join(root, 'a.catalog.yaml'), catalog);
    return startCli(root, ['check', '--json'], { TMPDIR: temporary, ...env }).done;
  }

  async function assertChecks(env?: Record<string, string>): Promise<void> {
    assert.deepEqual(jsonOf(await check('id = 1', env)), { diagnostics: [] });
  }

  it('loads the grammar for a filter that needs it', async () => {
    assert.deepEqual(jsonOf(await check('lower(name) = name::text')), { diagnostics: [] });
    assert.match((await check('id = = 1')).stdout, /"sql-syntax"/);
  });

  it('keeps compiled code, uses it, and replaces it when it is damaged', async () => {
    await assertChecks();
    const [file = ''] = cacheFiles();
    const { ino, size } = fs.statSync(file);
    await assertChecks();
    assert.equal(fs.statSync(file).ino, ino);
    for (const damaged of [fs.readFileSync(file).fill(7, size >> 1, size - 100), Buffer.alloc(0)]) {
      fs.writeFileSync(file, damaged);
      await assertChecks();
      assert.notDeepEqual(fs.readFileSync(file), damaged);
    }
  });

  it('runs with no place for the code, or when told to keep none', async () => {
    await assertChecks({ TMPDIR: join(root, 'a.catalog.yaml') });
    await assertChecks({ NODE_DISABLE_COMPILE_CACHE: '1' });
    assert.deepEqual(fs.readdirSync(temporary), []);
  });

  it("does not take another build's code, even of the same length", () => {
    CodeCache.open(source, 'check', temporary)?.write(code);
    assert.deepEqual(CodeCache.open(source, 'check', temporary)?.read(), code);
    assert.equal(CodeCache.open(Buffer.from('1 + 2'), 'check', temporary)?.read(), undefined);
  });

  it('shuns a folder that others can write to, and a link', () => {
    assert.ok(CodeCache.open(source, 'check', temporary));
    const folder = cacheFolder();
    fs.chmodSync(folder, 0o777);
    assert.equal(CodeCache.open(source, 'check', temporary), undefined);
    fs.rmdirSync(folder);
    fs.symlinkSync(root, folder);
    assert.equal(CodeCache.open(source, 'check', temporary), undefined);
  });

  it('keeps a bounded number of files', () => {
    for (let build = 0; build < 40; build++) CodeCache.open(Buffer.from(`${build}`), 'check', temporary)?.write(code);
    assert.equal(cacheFiles().length, 32);
  });
});
