import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TextDocuments } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { catalogDigest } from '../../../server/src/engine/orchestration/batches/order';
import { Catalogs } from '../../../server/src/lsp/catalogs';
import { entries } from '../../support/marked-catalog';

describe("a query's file", () => {
  it("is read again when it changes, and counts in the catalog's digest", async () => {
    const root = mkdtempSync(join(tmpdir(), 'tidemark-sql-'));
    try {
      writeFileSync(join(root, 'main.catalog.yaml'), entries('q: { sqlFile: q.sql }'));
      const catalogs = new Catalogs(new TextDocuments(TextDocument));
      catalogs.changeRoots([root], []);
      const [folder] = await catalogs.all();
      const after = async (text) => {
        writeFileSync(join(root, 'q.sql'), text);
        catalogs.diskChanged(join(root, 'q.sql'));
        const { catalog, diagnostics } = await folder.snapshot();
        return { digest: catalogDigest(catalog), messages: diagnostics.map(({ message }) => message).join() };
      };
      const sound = await after('select 1\nas a');
      assert.equal(sound.messages, '');
      assert.deepEqual(await after('select 1\r\nas a'), sound);
      const broken = await after('select 1\n into a');
      assert.match(broken.messages, /^q\.sql:2:2: A query only reads/);
      assert.notEqual(broken.digest, sound.digest);
    } finally {
      rmSync(root, { recursive: true });
    }
  });
});
