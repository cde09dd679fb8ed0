import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { RunReport } from '../../server/src/protocol/runs';
import { npm, pack, ROOT, run, scratchFolders } from './release';

/** Runs the command that npm installed for a project. `--no` keeps npm from looking for another. */
const commandIn =
  (project: string) =>
  (...args: string[]) =>
    npm(project, 'exec', '--no', '--offline', '--', 'tidemark', ...args);

async function assertLoadsSample(tidemark: ReturnType<typeof commandIn>, catalog: string): Promise<void> {
  await tidemark('init', catalog, '--sample');
  const { status, objects } = JSON.parse((await tidemark('-C', catalog, 'load', '--json')).stdout) as RunReport;
  assert.equal(status, 'succeeded');
  assert.equal(objects.find(({ name }) => name === 'shop.public.orders')?.inserted, 834);
}

describe('the command line, installed outside the checkout', function () {
  this.timeout(900_000);
  const folder = scratchFolders();

  describe('from the tarball', () => {
    let project: string;
    let installed: string;

    before(async () => {
      project = folder('from tarball');
      installed = join(project, 'node_modules', 'tidemark');
      await pack(join(project, 'tidemark.tgz'), '--no-build');
      writeFileSync(join(project, 'package.json'), '{}');
      await npm(project, 'install', './tidemark.tgz');
    });

    it('brings no other package', () => {
      assert.deepEqual(
        readdirSync(join(project, 'node_modules')).filter((name) => !name.startsWith('.')),
        ['tidemark'],
      );
    });

    it("holds the manual and the licences, and neither sources nor the editor's pages", () => {
      const names = readdirSync(installed).sort();
      assert.deepEqual(names, ['LICENSE', 'README.md', 'dist', 'docs', 'package.json', 'samples', 'schemas']);
      assert.ok(existsSync(join(installed, 'dist', 'THIRD-PARTY-NOTICES.txt')));
      assert.ok(!existsSync(join(installed, 'dist', 'webview')));
    });

    it('loads the sample', () => assertLoadsSample(commandIn(project), folder('données 1')));

    it('says what to install for a worker', async () => {
      await assert.rejects(commandIn(project)('-C', folder('données 1'), 'worker'), {
        code: 1,
        stderr: /npm install .*@temporalio\/worker/,
      });
    });

    it('takes the same catalog with CRLF line ends for unchanged', async () => {
      const catalog = folder('données 1');
      const files = readdirSync(catalog).filter((name) => name.endsWith('.yaml'));
      for (const file of [...files, 'metadata/shop.json'].map((name) => join(catalog, name))) {
        writeFileSync(file, readFileSync(file, 'utf8').replaceAll('\n', '\r\n'));
      }
      const { objects } = JSON.parse((await commandIn(project)('-C', catalog, 'load', '--json')).stdout) as RunReport;
      const written = objects.filter((it) => it.inserted + it.updated + it.deleted + it.warnings.length > 0);
      assert.deepEqual(written, []);
      assert.ok((objects.find(({ name }) => name === 'shop.public.orders')?.read ?? Infinity) < 834);
    });
  });

  // These install what is committed, not what is in the working tree.
  describe('from a git URL', () => {
    let url: string;

    before(async () => {
      const repository = folder('dépôt git');
      await run('git', ['init', '--bare', '--initial-branch=main', repository]);
      await run('git', ['fetch', '--depth=1', pathToFileURL(ROOT).href, 'HEAD:main'], { cwd: repository });
      url = `git+${pathToFileURL(repository).href}`;
    });

    it('builds itself in a project, and loads the sample', async () => {
      const project = folder('from git');
      writeFileSync(join(project, 'package.json'), '{}');
      await npm(project, 'install', url);
      await assertLoadsSample(commandIn(project), folder('données 2'));
    });

    it('says which flag a global install needs, and with it loads the sample', async () => {
      const prefix = folder('global');
      await assert.rejects(npm(prefix, 'install', '--global', '--prefix', prefix, url), /add --install-links/);
      await npm(prefix, 'install', '--global', '--install-links', '--prefix', prefix, url);
      const { stdout: modules } = await npm(prefix, 'root', '--global', '--prefix', prefix);
      const cli = join(modules.trim(), 'tidemark', 'dist', 'cli.js');
      await assertLoadsSample((...args) => run(process.execPath, [cli, ...args]), folder('données 3'));
    });
  });
});
