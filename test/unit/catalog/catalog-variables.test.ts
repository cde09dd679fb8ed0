import assert from 'node:assert/strict';
import { catalogVariables } from '../../../server/src/catalog/connections/catalog-variables';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';

describe("a catalog's variables", () => {
  it('include those of workspaces, their templates and Temporal', () => {
    const text = [
      'connections: { app: "${URL}" }',
      'parameters: { region: "${REGION}" }',
      'templates: { small: { parameters: { since: "${SINCE:-2024}" } } }',
      'workspaces: { qa: { template: small, parameters: { ids: ["${ID}", "${REGION}"] } } }',
      'settings: { temporal: { address: "${ADDRESS}", apiKey: "${KEY}" } }',
    ].join('\n');
    const catalog = parseCatalog([{ name: 'main.catalog.yaml', text }]);
    assert.deepEqual(catalogVariables(catalog), ['ADDRESS', 'ID', 'KEY', 'REGION', 'SINCE', 'URL']);
  });
});
