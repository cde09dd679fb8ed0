import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readCatalogFiles } from '../../../server/src/folder/catalog-files';
import { decodeText } from '../../../server/src/folder/decode-text';
import { listEnvironments, readVariables } from '../../../server/src/folder/environment';
import { metadataPath, readMetadata, writeMetadata } from '../../../server/src/folder/metadata-store';

describe("a catalog's folder", () => {
  let folder;
  beforeEach(() => (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemark-folder-'))));
  afterEach(() => fs.rmSync(folder, { recursive: true }));

  const write = (files: Record<string, string>) => {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      fs.writeFileSync(path.join(folder, name), text);
    }
  };

  it('decodes what Windows programs save', () => {
    const text = 'a: größe €\r\n';
    const utf16 = (content) => Buffer.from(content, 'utf16le');
    for (const bytes of [
      Buffer.from(text),
      Buffer.from(`\ufeff${text}`),
      utf16(`\ufeff${text}`),
      utf16(`\ufeff${text}`).swap16(),
    ]) {
      assert.equal(decodeText(bytes, 'a.yaml'), text);
    }
  });

  it('refuses a catalog file that is not UTF-8', async () => {
    fs.writeFileSync(path.join(folder, 'a.catalog.yaml'), Buffer.from('a: \xa3\xf3d\x9f', 'latin1'));
    await assert.rejects(readCatalogFiles(folder), /a.catalog.yaml is not utf-8 text. Save it/);
  });

  it('lists only catalog files, by name', async () => {
    assert.deepEqual(await readCatalogFiles(folder), []);
    write({ 'b.catalog.yml': 'b', 'a.catalog.yaml': '', 'c.yaml': '', '._a.catalog.yaml': '', 'd.catalog.yaml/x': '' });
    assert.deepEqual(await readCatalogFiles(folder), [
      { name: 'a.catalog.yaml', text: '' },
      { name: 'b.catalog.yml', text: 'b' },
    ]);
  });

  describe('variables', () => {
    it('layers the process, the environment, .env and secrets', async () => {
      write({ '.env': 'PATH=file\nTM_A=base\nTM_B=base', '.env.prod': 'PATH=file\nTM_A=prod' });
      const variables = await readVariables({ folder, environment: 'prod', secrets: { TM_B: 's', TM_C: 's' } });
      const names = ['PATH', 'TM_A', 'TM_B', 'TM_C', 'constructor'];
      assert.deepEqual(names.map(variables), [process.env.PATH, 'prod', 'base', 's', undefined]);
    });

    const values = [
      ['export TM_A = x ', 'x'],
      ['TM_A=', ''],
      ['TM_A=#a#b$c${D}=\\n', '#a#b$c${D}=\\n'],
      ["TM_A='a #b \\' # note", 'a #b \\'],
      ['TM_A="a\\"b\\\\ C:\\new"', 'a"b\\ C:\\new'],
      ['TM_A="one\r\ntwo"', 'one\ntwo'],
    ];
    for (const [line, value] of values) {
      it(`reads ${JSON.stringify(line)}`, async () => {
        write({ '.env': `\ufeff# note\r\n\r\n${line}\r\nTM_B=next\r\n` });
        assert.deepEqual(['TM_A', 'TM_B'].map(await readVariables({ folder })), [value, 'next']);
      });
    }

    for (const line of ['TM_A=hunter #2', 'TM_A="hunter2', "TM_A='hunter'2", "TM_A='hunter'#2"]) {
      it(`refuses to guess at ${line}, once it is used`, async () => {
        write({ '.env': `TM_B=fine\n${line}` });
        const variables = await readVariables({ folder });
        assert.equal(variables('TM_B'), 'fine');
        assert.throws(() => variables('TM_A'), { message: /^(?!.*hunter)\.env, line 2: the value of TM_A .*quotes/ });
      });
    }

    it('does not fall back to .env past a malformed line', async () => {
      write({ '.env': 'TM_A=dev', '.env.prod': 'TM_A: prod' });
      await assert.rejects(readVariables({ folder, environment: 'prod' }), /\.env\.prod, line 1 is not NAME=value/);
    });

    it('lists the environments when one is missing', async () => {
      write({ '.env/bin': '', '.env.test': '', '.env.prod': 'TM_A=1', '.env.example': '' });
      assert.deepEqual(await listEnvironments(folder), ['prod', 'test']);
      assert.equal((await readVariables({ folder }))('TM_A'), undefined);
      const variables = await readVariables({ folder, environment: 'prd' });
      assert.throws(() => variables('TM_A'), /no environment "prd".*prod, test/);
    });
  });

  describe('metadata', () => {
    const metadata = { kind: 'postgres' as const, objects: [] };

    it('keeps any source name inside metadata/', async () => {
      const sources = ['shop', '../up', 'a\\b', 'a%5Cb', 'NUL', 'größe'];
      for (const source of sources) await writeMetadata(folder, source, metadata);
      assert.equal(fs.readdirSync(path.join(folder, 'metadata')).length, sources.length);
      assert.deepEqual(['shop', 'NUL'].map(metadataPath), ['metadata/shop.json', 'metadata/%4EUL.json']);
      assert.deepEqual(await readMetadata(folder, [...sources, 'absent']), {
        metadata: new Map(sources.map((source) => [source, metadata])),
        problems: [],
      });
    });

    it('reports damaged and newer files, and replaces only the damaged', async () => {
      write({ 'metadata/bad.json': '{', 'metadata/new.json': '{"version":2}' });
      const [bad, newer] = (await readMetadata(folder, ['bad', 'new'])).problems;
      assert.match(bad.message, /metadata\/bad\.json is damaged/);
      assert.match(newer.message, /Update Tidemark/);
      await writeMetadata(folder, 'bad', metadata);
      await assert.rejects(writeMetadata(folder, 'new', metadata), /Update Tidemark/);
      assert.deepEqual([...(await readMetadata(folder, ['bad', 'new'])).metadata.keys()], ['bad']);
    });
  });
});
