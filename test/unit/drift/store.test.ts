import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withHistory } from '../../../server/src/catalog/sources/gone-fields';
import { formatMetadata } from '../../../server/src/catalog/metadata/metadata-file';
import { writeMetadata } from '../../../server/src/folder/metadata-store';
import { CatalogFolder } from '../../../server/src/lsp/catalog-folder';
import { entries, table } from '../../support/marked-catalog';

const OLD = { kind: 'postgres', objects: [table('public.t', 'id int, v text')] };
const NEW = { kind: 'postgres', objects: [table('public.t', 'id int')] };

describe("the last extraction's drift", () => {
  let folder;
  const snapshot = () =>
    new CatalogFolder(folder, () => [{ name: 'main.catalog.yaml', text: entries("t: { where: v = 'a' }") }]).snapshot();

  beforeEach(async () => {
    folder = mkdtempSync(join(tmpdir(), 'tidemark-drift-'));
    await writeMetadata(folder, 'shop', withHistory(OLD, NEW));
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  it('reaches the language server, and stays out of version control', async () => {
    assert.match((await snapshot()).diagnostics[0].message, /`v` was removed from public.t/);
    assert.equal(readFileSync(join(folder, '.tidemark/.gitignore'), 'utf8'), '*\n');
  });

  for (const [cause, change] of Object.entries({
    'an extraction that finds no change': () => writeMetadata(folder, 'shop', withHistory(NEW, NEW)),
    'a checkout of other metadata': () => writeFileSync(join(folder, 'metadata/shop.json'), formatMetadata(OLD)),
    'damage to its file': () => writeFileSync(join(folder, '.tidemark/.drift/shop.json'), '{"changes":[1]}'),
  })) {
    it(`is forgotten after ${cause}`, async () => {
      await change();
      assert.equal((await snapshot()).metadata.get('shop').drift, undefined);
    });
  }
});
