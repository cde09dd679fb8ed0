import assert from 'node:assert/strict';
import { changes } from '../../support/project';
import { AWKWARD_FIELDS, AWKWARD_TABLE } from './awkward-values';
import { projectWith, TWO_ROWS } from './tables';

describe('the embedded database', () => {
  it('carries awkward values unchanged, as a target and then as a source', async () => {
    const project = await projectWith(AWKWARD_TABLE);
    const connections = { shop: '${SHOP_URL}', lake: '${LAKE_URL}', scratch: 'embedded:scratch' };
    project.catalog({ t: {} }, {}, { connections, target: 'scratch' });
    assert.deepEqual(changes(await project.load()), { inserted: 7 });
    await project.source.query(`update t set txt = 'edited' where id = 5; delete from t where id = 2`);
    assert.deepEqual(changes(await project.load()), { updated: 1, deleted: 1 });

    const back = { connection: 'scratch', objects: { 'shop.t': { fields: { _loaded_at: false } } } };
    project.catalog({}, {}, { connections, sources: { back } });
    await project.load();
    assert.deepEqual(
      await project.target.query(`select ${AWKWARD_FIELDS} from back.t order by id`),
      await project.source.query(`select ${AWKWARD_FIELDS} from t order by id`),
    );
  });

  it('is the target when none is named, and a dry run does not create it', async () => {
    const project = await projectWith(TWO_ROWS);
    project.catalog({ t: {} }, {}, { target: undefined });
    assert.deepEqual(changes(await project.load('--dry-run')), { inserted: 2 });
    assert.deepEqual(project.files(), ['main.catalog.yaml']);
    await project.load();
    assert.deepEqual((await project.json('query', 'select v from shop.t order by id')).rows, [['a'], ['b']]);
    assert.deepEqual(await project.targetSchemas(), []);
  });
});
