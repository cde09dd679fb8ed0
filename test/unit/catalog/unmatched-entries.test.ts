import assert from 'node:assert/strict';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { check, entries } from '../../support/marked-catalog';

const blocked = (lines) => check(entries(lines)).diagnostics.flatMap(({ scope }) => scope.objects);

describe('an entry that matches no object, beside a glob', () => {
  before(loadFilterParser);

  it('blocks the object whose name it misspells', () => {
    assert.deepEqual(blocked('"*":\n«unknown-object|ordres»: { where: id > 5 }'), ['shop.public.orders']);
    assert.deepEqual(blocked('"*":\n«unknown-object|ordres»: { enabled: false }'), ['shop.public.orders']);
  });

  it('blocks an object that would load the field it excludes', () => {
    assert.deepEqual(blocked('"*":\n«unknown-object|clients»: { fields: { card: false } }'), ['shop.public.customers']);
  });

  it('blocks nothing when it holds nothing back, or is like no object', () => {
    assert.deepEqual(blocked('"*":\n«unknown-object|ordres»: { loadGroup: 1 }'), []);
    assert.deepEqual(blocked('"*":\n«unknown-object|invoices»: { where: id > 5 }'), []);
  });
});
