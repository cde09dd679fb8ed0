import assert from 'node:assert/strict';
import { catalogVariables } from '../../../server/src/catalog/connections/catalog-variables';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';

describe("a catalog's variables", () => {
  it('include those of workspaces, their templates and Temporal', () => {
    const text = [
      'connections: { app: "postgres://${URL}" }',
      'parameters: { region: "${REGION}" }',
      'templates: { small: { parameters: { since: "${SINCE:-2024}" } } }',
      'workspaces: { qa: { template: small, parameters: { ids: ["${ID}", "${REGION}"] } } }',
      'settings: { temporal: { address: "${ADDRESS}", apiKey: "${KEY}" } }',
    ].join('\n');
    const catalog = parseCatalog([{ name: 'main.catalog.yaml', text }]);
    assert.deepEqual(catalogVariables(catalog), ['ADDRESS', 'ID', 'KEY', 'REGION', 'SINCE', 'URL']);
  });

  it("include AWS's keys where a connection or a published file may be in S3", () => {
    for (const [text, expected] of [
      ['connections: { a: "s3://exports" }', true],
      ['connections: { a: "${URL}" }', true],
      ['batches: { b: { steps: [{ publish: a.t, to: "s3://exports/t.csv" }] } }', true],
      ['connections: { a: "csv:data" }', false],
    ] as const) {
      const names = catalogVariables(parseCatalog([{ name: 'main.catalog.yaml', text }]));
      assert.equal(names.includes('AWS_SECRET_ACCESS_KEY'), expected, text);
    }
  });
});
