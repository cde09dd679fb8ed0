import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-languageserver/node';
import { writeMetadata } from '../../../server/src/folder/metadata-store';
import { uriOf } from '../../../server/src/lsp/paths';
import { SHOP } from '../../support/marked-catalog';
import { until } from '../../support/until';

const CLI = join(__dirname, '../../../dist/cli.js');
const TEXT = 'sources:\n  shop:\n    objects:\n      orders:\n        where: nope > 1\n';

describe('tidemark lsp --stdio, for a client with no workspace and no file watching', () => {
  let folder, child, client, textDocument, capabilities, codes;
  const errors: unknown[] = [];
  const reports = (expected) => until(`the codes "${expected}"`, () => codes === expected);
  const ask = (method, line, character, more = {}) =>
    client.sendRequest(`textDocument/${method}`, { textDocument, position: { line, character }, ...more });

  before(async () => {
    folder = await mkdtemp(join(tmpdir(), 'tidemark-lsp-'));
    textDocument = { uri: uriOf(join(folder, 'main.catalog.yaml')) };
    child = spawn(process.execPath, [CLI, 'lsp', '--stdio'], { stdio: ['pipe', 'pipe', 'inherit'] });
    client = createMessageConnection(new StreamMessageReader(child.stdout), new StreamMessageWriter(child.stdin));
    client.onError((error) => errors.push(error));
    client.onNotification('textDocument/publishDiagnostics', ({ uri, diagnostics }) => {
      if (uri === textDocument.uri) codes = diagnostics.map(({ code }) => code).join();
    });
    client.listen();
    const workspace = { workspaceEdit: { documentChanges: true, resourceOperations: ['rename'] } };
    ({ capabilities } = await client.sendRequest('initialize', {
      processId: null,
      rootUri: null,
      capabilities: { workspace },
    }));
    await client.sendNotification('initialized', {});
    await client.sendNotification('textDocument/didOpen', {
      textDocument: { ...textDocument, languageId: 'yaml', version: 1, text: TEXT },
    });
  });

  after(async () => {
    client.dispose();
    child.kill();
    await rm(folder, { recursive: true });
  });

  it('follows other catalog files and metadata on disk', async () => {
    await reports('unknown-connection');
    await writeFile(join(folder, 'other.catalog.yaml'), 'connections:\n  shop: embedded:shop\n');
    await reports('');
    await writeMetadata(folder, 'shop', { kind: 'embedded', objects: SHOP });
    await reports('unknown-field');
  });

  it('completes, hovers and outlines, and offers no lenses', async () => {
    const { items } = await ask('completion', 4, 16);
    const range = { start: { line: 4, character: 15 }, end: { line: 4, character: 19 } };
    assert.deepEqual(items[0].textEdit, { range, newText: 'id' });
    assert.match((await ask('hover', 3, 8)).contents.value, /5 fields/);
    assert.equal((await ask('documentSymbol', 0, 0))[0].name, 'sources');
    assert.equal(capabilities.codeLensProvider, undefined);
  });

  it("renames a source's metadata file with it", async () => {
    const { documentChanges } = await ask('rename', 1, 3, { newName: 'store' });
    const [oldUri, newUri] = ['shop', 'store'].map((name) => uriOf(join(folder, 'metadata', `${name}.json`)));
    assert.deepEqual(documentChanges.at(-1), { kind: 'rename', oldUri, newUri });
    await assert.rejects(ask('rename', 1, 3, { newName: 'a/b' }), /^Error: A source's name must be/);
  });

  it('completes names while a bracket is open, also in a file that was opened so', async () => {
    const text = TEXT.replace('where: nope > 1', 'candidateKey: [id, ');
    const first = async (uri) => (await ask('completion', 4, 27, { textDocument: { uri } })).items[0]?.label;
    await client.sendNotification('textDocument/didChange', {
      textDocument: { ...textDocument, version: 2 },
      contentChanges: [{ text }],
    });
    assert.equal(await first(textDocument.uri), 'status');

    await writeMetadata(join(folder, 'second'), 'shop', { kind: 'embedded', objects: SHOP });
    const uri = uriOf(join(folder, 'second', 'main.catalog.yaml'));
    await client.sendNotification('textDocument/didOpen', {
      textDocument: { uri, languageId: 'yaml', version: 1, text },
    });
    assert.equal(await first(uri), 'status');
  });

  it('hovers and outlines while that bracket is open, but renames nothing', async () => {
    await reports('yaml-syntax');
    assert.match((await ask('hover', 3, 8)).contents.value, /5 fields/);
    assert.equal((await ask('documentSymbol', 0, 0))[0].children[0].name, 'shop');
    await assert.rejects(ask('rename', 1, 3, { newName: 'store' }), /Fix its YAML first/);
  });

  it('exits cleanly, having written only the protocol', async () => {
    await client.sendRequest('shutdown');
    const exited = once(child, 'exit');
    await client.sendNotification('exit');
    assert.deepEqual([await exited, errors], [[0, null], []]);
  });
});
