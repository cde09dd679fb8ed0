import assert from 'node:assert/strict';
import { targetName } from '../../../server/src/catalog/metadata/names';
import { isTargetType } from '../../../server/src/catalog/schema/target-type';
import { isExactSelector, selectObjects, selectorSources } from '../../../server/src/catalog/sources/selectors';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { check, entries, table } from '../../support/marked-catalog';

const shop = ['a.items', 'b.items', 'a.Users', 'a.users', 'a.Only', 'a.v1.2', 'a.x*', 'a.xy', 'a.q"q'].map((name) =>
  table(name, 'id int'),
);
const names = (objects) => objects.map(({ name }) => name);
const enabledBy = (lines) => names(check(entries(lines), { shop }).all.filter(({ enabled }) => enabled));

describe('names', () => {
  before(loadFilterParser);

  it('match exactly, else in any case, with or without the schema', () => {
    assert.deepEqual(enabledBy('Users:\nonly:\nB.ITEMS:'), ['shop.b.items', 'shop.a.Users', 'shop.a.Only']);
  });

  it('take a dot or a star in double quotes literally', () => {
    assert.deepEqual(enabledBy(`a."v1.2":\na."x*":`), ['shop.a."v1.2"', 'shop.a."x*"']);
    assert.deepEqual(enabledBy('a.X*:'), ['shop.a."x*"', 'shop.a.xy']);
  });

  it('block every object that an ambiguous entry could mean', () => {
    const text = entries('«ambiguous-name|USERS»: { enabled: false }');
    assert.deepEqual(check(text, { shop }).diagnostics[0].scope.objects, ['shop.a.Users', 'shop.a.users']);
    check(entries('«ambiguous-name|items»: { enabled: false }'), { shop });
    check(entries('t: { fields: { «ambiguous-name|KEY»: false } }'), {
      shop: [table('a.t', 'Key int, key int, v int')],
    });
  });

  it('select a source, an object or a glob', () => {
    const { all, catalog } = check(entries('a.xy:'), { shop });
    const select = (selector) => names(selectObjects(all, selector));
    assert.deepEqual(select('SHOP'), names(all));
    assert.deepEqual(select('shop.only'), ['shop.a.Only']);
    assert.deepEqual(select('*.*.it*s'), ['shop.a.items', 'shop.b.items']);
    assert.deepEqual(['shop.none', 'other', 'shop.', 'shop.a.items.id', ''].flatMap(select), []);
    for (const name of names(all)) assert.deepEqual([select(name), isExactSelector(name)], [[name], true]);
    assert.throws(() => select('shop.items'), /shop\.a\.items and shop\.b\.items/);
    assert.deepEqual(['shop', 'shop.x*', '*.items'].map(isExactSelector), [false, false, false]);
    assert.deepEqual(
      ['s*.x', 'Shop', 'other.x'].map((text) => names(selectorSources(catalog, text))),
      [['shop'], ['shop'], []],
    );
  });

  it('are cut at 63 bytes, between characters', () => {
    assert.deepEqual(['a'.repeat(64), 'ä'.repeat(32), '😀'.repeat(16)].map(targetName), [
      'a'.repeat(63),
      'ä'.repeat(31),
      '😀'.repeat(15),
    ]);
  });

  it('of types admit nothing but a type', () => {
    const good = ['text', 'NUMERIC(12, 2)', 'timestamp(3) with time zone', 'double precision[]', 'public.citext'];
    const bad = ['', 'text not null', 'int); drop table t', 'text --', 'text\n', 'int, b int', 'bigserial'];
    assert.deepEqual([...good, ...bad].filter(isTargetType), good);
  });
});
