import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { missingCatalog } from '../../../server/src/folder/missing-catalog';

describe('a folder with no catalog', () => {
  let root: string;

  beforeEach(() => (root = mkdtempSync(join(tmpdir(), 'tidemark-missing-'))));
  afterEach(() => rmSync(root, { recursive: true }));

  async function assertSays(folder: string, file: string, expected: string): Promise<void> {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), '');
    const { message } = await missingCatalog(join(root, folder));
    assert.ok(message.includes(expected), message);
  }

  it('offers init', () => assertSays('a', 'a/notes.yaml', 'tidemark init'));
  it('is told from one that does not exist', () => assertSays('b', 'a/notes.txt', 'There is no folder'));
  it('is told from a file', () => assertSays('a/m.catalog.yaml', 'a/m.catalog.yaml', `Give -C ${join(root, 'a')}.`));
  it('points to a catalog below it', () => assertSays('a', 'a/b/m.catalog.yml', `one in ${join(root, 'a', 'b')};`));

  it('points to a catalog above it', async () => {
    mkdirSync(join(root, 'a', 'metadata'), { recursive: true });
    await assertSays('a/metadata', 'a/m.catalog.yaml', `one in ${join(root, 'a')};`);
  });

  for (const name of ['catalog.yaml', 'main.catalog.yaml.txt', 'Main.Catalog.YAML', 'main-catalog.yml']) {
    it(`names the misnamed ${name}`, () => assertSays('a', `a/${name}`, `If ${name} is meant`));
  }
});
