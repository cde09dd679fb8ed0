import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { readZip } from '@vscode/vsce/out/zip';
import { pack, ROOT, scratchFolders } from './release';

const STRAYS = ['dist/of-an-earlier-build.js', 'samples/shop/.env.of-a-test'];

describe('the .vsix', function () {
  this.timeout(600_000);
  const folder = scratchFolders();
  let file: string;
  /** By their names in lower case. */
  let entries: Map<string, Buffer>;
  const bytesOf = (path: string) => entries.get(posix.join('extension', path).toLowerCase());
  const textOf = (path: string) => bytesOf(path)?.toString() ?? assert.fail(`${path} is not packed`);

  before(async () => {
    file = join(folder('out'), 'tidemark.vsix');
    for (const stray of STRAYS) writeFileSync(join(ROOT, stray), '');
    await pack(file, '--images-url', 'https://example.invalid/main/');
    entries = await readZip(file, () => true);
  });
  after(() => STRAYS.forEach((stray) => rmSync(join(ROOT, stray), { force: true })));

  it('takes at most 15 MB', () => assert.ok(statSync(file).size <= 15e6, `${statSync(file).size} bytes`));

  it('holds every file that its manifest names', () => {
    const named = [...textOf('package.json').matchAll(/"([\w./-]+\.(?:js|json|md|png|svg))"/g)].map(([, path]) => path);
    assert.ok(named.includes('media/icon.png') && named.includes('./dist/extension.js'));
    assert.deepEqual(
      named.filter((path) => !bytesOf(path)),
      [],
    );
  });

  it('has the licence, and a square PNG for an icon', () => {
    assert.equal(textOf('LICENSE.txt'), readFileSync(join(ROOT, 'LICENSE'), 'utf8'));
    const icon = bytesOf('media/icon.png') as Buffer;
    assert.deepEqual([icon.toString('latin1', 1, 4), icon.readUInt32BE(16), icon.readUInt32BE(20)], ['PNG', 256, 256]);
  });

  it('holds nothing stale, hidden, native or meant for developers', () => {
    const needless = /of-an-earlier-build|\/\.|node_modules|\.(node|map|ts|mjs|tmp)$/;
    assert.deepEqual(
      [...entries.keys()].filter((name) => needless.test(name)),
      [],
    );
    assert.ok(!existsSync(join(ROOT, STRAYS[0])));
    assert.doesNotMatch(textOf('package.json'), /devDependencies/);
  });

  it('credits each package that a bundle names, and what is compiled into the WebAssembly', () => {
    const notices = textOf('dist/THIRD-PARTY-NOTICES.txt');
    // Where esbuild does not minify, it heads each file's code with its path.
    const paths = ['extension', 'server'].flatMap((bundle) => [
      ...textOf(`dist/${bundle}.js`).matchAll(/^\/\/ .*node_modules\/((?:@[^/]+\/)?[^/]+)\//gm),
    ]);
    const bundled = new Set(paths.map(([, name]) => name));
    assert.ok(bundled.has('yaml') && bundled.has('vscode-languageclient'));
    for (const name of [...bundled, 'pg', 'mysql2', 'ag-grid-community', '@vscode/codicons', '@electric-sql/pglite']) {
      assert.match(notices, new RegExp(`^=+\\n${name} \\d.*\\n=+\\n\\n[^=]`, 'm'));
    }
    assert.match(notices, /^PostgreSQL, in @electric-sql\/pglite .*\n=+\n\nCopyright \(c\) PostgreSQL Global/m);
    assert.match(notices, /^ICU, in .*\n=+\n\nUNICODE LICENSE/m);
    assert.match(notices, /^libpg_query, in libpg-query /m);
    assert.match(notices, /^SQLite, in node-sqlite3-wasm /m);
    assert.doesNotMatch(notices, /^(mocha|esbuild|@temporalio\/worker) \d/m);
  });

  it("points its page's screenshots at the given address", () => {
    const images = [...textOf('README.md').matchAll(/!\[.*\]\((.*)\)/g)].map(([, address]) => address);
    assert.notEqual(images.length, 0);
    for (const address of images) assert.ok(bytesOf(address.replace('https://example.invalid/main/', '')), address);
  });
});
