import assert from 'node:assert/strict';
import { respellings } from '../../../server/src/catalog/metadata/names';
import { columnName, freeColumn, snakeCase } from '../../../server/src/catalog/model/target-names';

describe('names in the target', () => {
  it('are put in snake case', () => {
    const names = {
      OrderID: 'order_id',
      HTTPStatus: 'http_status',
      userIDs: 'user_ids',
      'Unit Price ($)': 'unit_price',
      Address1Line: 'address1_line',
      Order_Date: 'order_date',
      GrößeÄnderung: 'größe_änderung',
      _file: '_file',
      a__b_: 'a__b_',
      '%': '%',
    };
    assert.deepEqual(Object.keys(names).map(snakeCase), Object.values(names));
  });

  it('avoid what is reserved, whichever setting gave them', () => {
    const rules = { naming: 'snake_case' as const, added: ['_loaded_at'] };
    assert.equal(columnName('Xmin', undefined, rules), 'xmin_');
    assert.equal(columnName('at', '_loaded_at', rules), '_loaded_at_');
    assert.equal(columnName('_rowhash', 'AsWritten', rules), 'AsWritten');
  });

  it('stay within 63 bytes when they give way', () => {
    const long = 'n'.repeat(63);
    assert.equal(freeColumn(long, new Set([long, `${'n'.repeat(62)}_`])), `${'n'.repeat(61)}_2`);
  });

  it('count as respelt only where no other field can be meant', () => {
    assert.deepEqual([...respellings(['id', 'Ssn', 'ab', 'x'], ['id', 'SSN', 'AB', 'Ab', 'x', 'X'])], [['Ssn', 'SSN']]);
  });
});
