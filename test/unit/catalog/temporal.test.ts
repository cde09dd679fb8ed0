import assert from 'node:assert/strict';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';
import { catalogDigest } from '../../../server/src/engine/orchestration/batches/order';
import { complete } from '../../../server/src/language/completion/complete';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { marked } from '../../support/lsp-marked';
import { check } from '../../support/marked-catalog';

const TOP = 'connections:\n  lake: ${LAKE_URL}\ntarget: lake\n';
const settings = (...lines: string[]) => `settings:\n  temporal:\n${lines.map((line) => `    ${line}\n`).join('')}`;

describe('settings.temporal', () => {
  before(loadFilterParser);

  it('has defaults, and keeps its variables as written', () => {
    const { temporal } = check(TOP + settings('address: ${AT}', 'connectionLimits: { lake: 2 }')).catalog;
    assert.deepEqual(
      [
        temporal.address,
        temporal.namespace,
        temporal.taskQueue,
        temporal.connectionLimit,
        [...temporal.connectionLimits],
      ],
      ['${AT}', 'default', 'tidemark', 4, [['lake', 2]]],
    );
    assert.equal(check(TOP).catalog.temporal, undefined);
  });

  for (const lines of [
    ['address: "[::1]:7233"'],
    ['address: «invalid-value|https://host:7233»'],
    ['address: «invalid-value|host:99999»'],
    ['address: «invalid-value|${1}»'],
    ['«missing-setting|namespace»: prod'],
    ['address: host', 'apiKey: «plain-password|abc»'],
    ['address: host', 'certFile: «missing-setting|a.pem»'],
    ['address: host', 'tls: false', 'caFile: «invalid-value|a.pem»'],
    ['address: host', 'connectionLimit: «invalid-value|0»'],
    ['address: host', 'connectionLimits: { «unknown-connection|lak»: 1 }'],
    ['address: host', '«unknown-key|queue»: q'],
  ]) {
    it(`is checked: ${lines.join(', ')}`, () => void check(TOP + settings(...lines)));
  }

  it('warns of an embedded target', () => {
    const { diagnostics } = check(settings('address: «invalid-value|host»'));
    assert.deepEqual([diagnostics[0].severity, /embedded/.test(diagnostics[0].message)], ['warning', true]);
  });

  it("completes its keys and the connections' names", () => {
    const labels = (text: string) => {
      const { files, metadata, cursor } = marked(text);
      return complete(files, metadata, cursor).items.map(({ label }) => label);
    };
    assert.ok(labels(TOP + settings('address: host', '‸')).includes('taskQueue'));
    assert.deepEqual(labels(TOP + settings('connectionLimits:', '  ‸')), ['lake']);
  });

  it("tells catalogs apart by their files' names and texts, but not by line ends", () => {
    const digest = (text: string, name = 'a.catalog.yaml') => catalogDigest(parseCatalog([{ name, text }]));
    assert.equal(digest(TOP.replaceAll('\n', '\r\n')), digest(TOP));
    assert.notEqual(digest(TOP.replace('LAKE', 'POND')), digest(TOP));
    assert.notEqual(digest(TOP, 'b.catalog.yaml'), digest(TOP));
  });
});
