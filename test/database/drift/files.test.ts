import assert from 'node:assert/strict';
import { createProject } from '../../support/project';

describe('types that drift with the data of a file', () => {
  it('never narrows a column or respells its text', async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'csv:drops';
    project.catalog({ t: { mergeStrategy: 'direct', candidateKey: ['id'] } });
    const drop = (...rows) => {
      project.write('drops/t.csv', ['id,flag,price,code', ...rows, ''].join('\n'));
      return project.load();
    };
    await drop('1,TRUE,5.75,7', '2,maybe,1.25,8');
    await drop('1,TRUE,5.75,7', '3,FALSE,2,007');
    await drop('4,TRUE,3,9');
    assert.deepEqual(await project.rows('t', 'id, flag, trim_scale(price), code'), [
      ['1', 'TRUE', '5.75', '7'],
      ['2', 'maybe', '1.25', '8'],
      ['3', 'FALSE', '2', '007'],
      ['4', 'TRUE', '3', '9'],
    ]);
  });

  it('keeps out a disabled field whose heading changed', async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'csv:drops';
    project.catalog({ '*': { fields: { ssn: false } } });
    project.write('drops/t.csv', 'id,ssn\n1,a\n');
    await project.load();
    project.write('drops/t.csv', 'id,tax_id\n1,a\n');
    assert.match(await project.loadError(), /`ssn` was removed.*set `tax_id` to `false`/);
  });
});
