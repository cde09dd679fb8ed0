import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, onlyObject } from '../../support/project';

const SAP = 'replications:\n  sap: { timestampField: at, changeField: op, tables: { orders: { candidateKey: id } } }\n';

describe('extracting staging tables', () => {
  it('records them without merge objects and backups, so that their fields are checked', async () => {
    const project = await createProject();
    project.write('main.catalog.yaml', `connections: { lake: "\${LAKE_URL}" }\ntarget: lake\n${SAP}`);
    assert.equal(onlyObject(await project.json('extract')).read, 0);
    assert.deepEqual((await project.json('check')).diagnostics, []);
    await project.target.query(`create schema sap;
      create table sap.orders (id int, kind text, at timestamptz);
      create table sap.orders_merge (id int);
      create table sap.orders_merge_bak_20240101120000 (id int);
      create view sap.orders_view as select 1`);
    await project.json('extract', 'sap');
    const { objects } = JSON.parse(readFileSync(join(project.folder, 'metadata/replications/sap.json'), 'utf8'));
    assert.deepEqual(
      objects.map(({ name }) => name),
      ['orders'],
    );
    assert.match((await project.run('check', '--json')).stdout, /There is no field `op` in sap\.orders/);
  });

  it('does not create an embedded target', async () => {
    const project = await createProject();
    project.write('main.catalog.yaml', SAP);
    assert.equal(onlyObject(await project.json('extract')).status, 'succeeded');
    assert.deepEqual(project.files(), ['main.catalog.yaml']);
  });
});
