import assert from 'node:assert/strict';
import fc from 'fast-check';
import { analyseCatalog } from '../../../server/src/catalog/analyse-catalog';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';
import { readAfresh, readDocument } from '../../../server/src/catalog/yaml/yaml-tree';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { entries, table } from '../../support/marked-catalog';

const BODIES = [
  '\n  mergeStrategy: incremental\n  watermark: at # why',
  ' { candidateKey: [id], table: "größe" }',
  '\n  where: >-\n    id > 1\n    and at is null\n',
  '\n# a note',
  "\n  description: 'it''s'\n  candidateKey:\n    - id\n  fields:\n    at: false",
];
const NAMES = Array.from({ length: 24 }, (_, n) => `public.t${n}`);
const VALID = `${entries(NAMES.map((name, n) => `${name}:${BODIES[n % BODIES.length]}`).join('\n'))}target: shop\n`;
const METADATA = new Map([
  ['shop', { kind: 'postgres', objects: NAMES.map((name) => table(name, 'id int!, at date')) }],
]);
const PIECES = [
  '',
  ...'x \n\r\t:"\'[]{},#|>-?*!%\\',
  ': ',
  '- ',
  '  ',
  '\n      ',
  '\n---\n',
  '&a ',
  '*a',
  '<<: ',
  '\nk:\n',
];

const edit = fc.record({
  at: fc.noBias(fc.nat(VALID.length)),
  removed: fc.constantFrom(0, 0, 0, 1, 2, 7, 60),
  text: fc.noBias(fc.constantFrom(...PIECES)),
  undone: fc.boolean(),
});

function eachEdited(numRuns, inspect) {
  const property = fc.property(fc.constantFrom('\n', '\r\n'), fc.array(edit, { maxLength: 5 }), (lineEnd, edits) => {
    let current = VALID.replaceAll('\n', lineEnd);
    inspect(current);
    for (const { at, removed, text, undone } of edits) {
      const edited = current.slice(0, at) + text + current.slice(at + removed);
      inspect(edited);
      if (!undone) current = edited;
    }
  });
  fc.assert(property, { seed: 1, numRuns });
}

function diagnosticsOf(name, text) {
  return JSON.stringify(analyseCatalog(parseCatalog([{ name, text }]), METADATA).diagnostics).replaceAll(name, '');
}

describe('a catalog being edited', function () {
  this.timeout(120_000);
  before(loadFilterParser);

  it('has the tree or the problem of a fresh open', () => {
    eachEdited(Number(process.env.PROPERTY_RUNS ?? 300), (text) => {
      const file = { name: 'edited.catalog.yaml', text };
      assert.deepEqual(readDocument(file), readAfresh(file));
    });
  });

  it('has the diagnostics of a fresh open', () => {
    let opened = 0;
    eachEdited(50, (text) => assert.equal(diagnosticsOf('edited.yaml', text), diagnosticsOf(`${opened++}.yaml`, text)));
  });

  it('has the problem of a fresh open when an edit turns many entries into one key', () => {
    readDocument({ name: 'key.yaml', text: VALID });
    const file = { name: 'key.yaml', text: VALID.replace('objects:\n     ', 'objects:\n     ?') };
    assert.deepEqual(readDocument(file), readAfresh(file));
  });

  it('keeps the entries that an edit left alone', () => {
    const second = (text) => parseCatalog([{ name: 'kept.yaml', text }]).origins.sources.get('shop').layers[1].value;
    assert.equal(second(VALID), second(VALID.replace('t20', 't200')));
  });

  it('is analysed at every prefix, with marks inside the text', () => {
    for (let length = 0; length <= VALID.length; length++) {
      for (const { start, end } of JSON.parse(diagnosticsOf('typed.yaml', VALID.slice(0, length)))) {
        assert.ok(start >= 0 && start <= end && end <= length, `at ${length}`);
      }
    }
  });
});
