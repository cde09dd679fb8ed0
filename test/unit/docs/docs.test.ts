import assert from 'node:assert/strict';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { generatedFiles } from '../../../scripts/generate-files';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { analyse, check, entries } from '../../support/marked-catalog';
import { blocks, fileOf, read } from './pages';

/** YAML is a catalog unless it names a file of another kind. */
const examples = blocks('ya?ml').filter(({ text }) => /\.catalog\.ya?ml$/.test(fileOf(text) ?? 'main.catalog.yaml'));

describe('generated files', () => {
  for (const [file, text] of Object.entries(generatedFiles())) {
    it(`${file} is up to date`, () => assert.equal(read(file), text, 'Run `npm run generate`.'));
  }
});

describe('YAML in the docs', () => {
  before(loadFilterParser);

  it('is found', () => assert.ok(examples.some(({ page }) => page === 'README.md')));

  for (const [index, { page, text }] of examples.entries()) {
    it(`passes the checker: example ${index + 1}, in ${page}`, () => {
      const files = { 'example.catalog.yaml': text };
      // An excerpt may leave out the connection of the usual source. A named file goes with its page's main one.
      const main = examples.find((other) => other.page === page && fileOf(other.text)?.endsWith('/main.catalog.yaml'));
      const rest = fileOf(text) && main ? main.text : 'connections: { shop: embedded:shop }';
      if (!parse(text).connections) files['rest.catalog.yaml'] = rest;
      assert.deepEqual(analyse(files, {}).analysis.diagnostics, []);
    });
  }
});

describe('the JSON Schema', () => {
  before(loadFilterParser);
  const validate = new Ajv({ strict: false }).compile(JSON.parse(read('schemas/catalog.schema.json')));

  it('accepts the sample and the examples', () => {
    for (const text of [read('samples/shop/shop.catalog.yaml'), ...examples.map((example) => example.text)]) {
      assert.ok(validate(parse(text)), JSON.stringify(validate.errors));
    }
  });

  it('accepts the lenient forms that the checker accepts', () => {
    const settings = [
      '',
      'mergeStrategy: Full_dedupe, watermark: at',
      'enabled: Yes',
      'enabled: false',
      'enabled: null',
      'reread: ~',
      'table: 007',
      'where: true',
      'candidateKey: id',
      'candidateKey: [id]',
      'fields: null',
      'fields: { day: off, at: { type: text }, status: null }',
      'options: { rowSecurity: ACCEPT }',
      '<<: *base',
    ];
    for (const setting of settings) {
      const text = `x-base: &base { loadGroup: 1 }\nparameters: { a: [1, b], c: 2 }\n${entries(`customers:\norders: { ${setting} }`)}`;
      check(text);
      assert.ok(validate(parse(text)), setting);
    }
  });

  it('refuses unknown keys, choices and shapes', () => {
    for (const setting of ['colour: red', 'mergeStrategy: fast', 'enabled: 2', 'fields: [a]', 'table: { a: b }']) {
      assert.equal(validate(parse(entries(`orders: { ${setting} }`))), false, setting);
    }
  });
});
