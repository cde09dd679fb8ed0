import assert from 'node:assert/strict';
import { analyseCatalog } from '../../../server/src/catalog/analyse-catalog';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';
import { editedFiles } from '../../../server/src/language/edits/plan-edits';
import { entryPage, entryProblem } from '../../../server/src/language/grid/entry-page';
import { review } from '../../../server/src/language/grid/review';
import type { CatalogChange, EntryPath, SettingValue } from '../../../server/src/protocol/edits';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { metadataWith } from '../../support/editor-files';

const TEXT = `connections:
  shop: postgres://reader:\${SHOP_PASSWORD}@localhost/shop
  drops: files:drops
sources:
  drops: {}
  shop:
    defaults: { freshness: 2h }
    objects:
      orders: { mergeStrategy: history }
replications:
  sap: { candidateKey: id, timestampField: at, changeField: op, tables: { orders: {} } }
workspaces:
  qa: { schemas: { qa: { shop: orders } } }
batches:
  nightly:
    steps:
      # first
      - load: shop # why
      - populate: qa
`;
const ORDERS = ['sources', 'shop', 'objects', 'orders'];
const STEPS = ['batches', 'nightly', 'steps'];
const metadata = new Map([['shop', JSON.parse(metadataWith(['email']))]]);

function stateOf(text: string) {
  const catalog = parseCatalog([{ name: 'main.catalog.yaml', text }]);
  return { catalog, metadata, ...analyseCatalog(catalog, metadata) };
}
const set = (path: EntryPath, value?: SettingValue): CatalogChange => ({ kind: 'nested', path, value });
const textAfter = (...changes: CatalogChange[]) => editedFiles(stateOf(TEXT).catalog, stateOf(TEXT), changes)[0].text;
const reviewOf = (...changes: CatalogChange[]) => review(stateOf(TEXT), stateOf(textAfter(...changes)));
const said = (...changes: CatalogChange[]) => reviewOf(...changes).consequences.join(' ');
const pageAt = (...path: EntryPath) => entryPage(stateOf(TEXT), path);
const keysAt = (...path: EntryPath) => pageAt(...path).rows.map(({ key }) => key);
const offersAt = (...path: EntryPath) => pageAt(...path).offers.map(({ label }) => label);

describe('editing an entry', () => {
  before(loadFilterParser);

  it('adds and changes items of a list, and leaves the others as they are written', () => {
    const text = textAfter(set([...STEPS, 1, 'dryRun'], 'true'), set([...STEPS, 2, 'run', 0], 'dbt'));
    assert.ok(text.endsWith('- load: shop # why\n      - { populate: qa, dryRun: true }\n      - { run: [dbt] }\n'));
  });

  it('removes and moves items, and keeps the comments', () => {
    const kinds = (text: string) => text.slice(text.indexOf('steps')).match(/load|populate/g);
    const [removed, moved] = [textAfter(set([...STEPS, 1])), textAfter({ kind: 'raise', path: STEPS, index: 1 })];
    assert.deepEqual([kinds(removed), kinds(moved)], [['load'], ['populate', 'load']]);
    for (const text of [removed, moved]) assert.deepEqual(text.match(/#.*/g), ['# first', '# why']);
  });

  it('leaves no empty list, which would drop the inherited checks', () =>
    assert.equal(textAfter(set([...ORDERS, 'checks', 0, 'minRows'], '1'), set([...ORDERS, 'checks', 0])), TEXT));

  it("offers a step's kinds, and then that kind's options", () => {
    assert.deepEqual(keysAt(...STEPS, 2), 'extract load verify merge populate publish sql sqlFile run'.split(' '));
    assert.ok(keysAt(...STEPS, 0).includes('allowDeletes') && !keysAt(...STEPS, 0).includes('raw'));
  });

  it('offers the names that completion offers', () => {
    assert.deepEqual(offersAt(...ORDERS, 'checks', 0, 'notNull'), ['id', 'email']);
    assert.deepEqual(offersAt('workspaces', 'qa', 'masks'), ['orders.id', 'orders.email']);
    assert.deepEqual(offersAt(...STEPS, 2, 'populate'), ['qa']);
    assert.ok(keysAt('sources', 'drops', 'objects', 'all', 'options').includes('files'));
  });

  it('has a prompt of the right kind for each value', () => {
    const kinds: [EntryPath, string][] = [
      [['sources', 'shop', 'readers'], 'items'],
      [['sources', 'shop', 'kinds'], 'choices'],
      [['sources', 'shop', 'naming'], 'text'],
      [['workspaces', 'qa', 'masks', 'orders.email'], 'text'],
      [['workspaces', 'qa', 'globalFilter'], 'items'],
      [['notifications', 'team', 'on'], 'choices'],
      [['sources', 'drops', 'objects', 'all', 'options', 'files'], 'text'],
      [['sources', 'shop', 'defaults', 'fields', 'email'], 'text'],
      [['parameters', 'least'], 'text'],
      [[...STEPS, 2, 'sql'], 'text'],
    ];
    for (const [path, kind] of kinds) assert.equal(pageAt(...path).kind, kind, path.join('.'));
    assert.ok(pageAt('notifications', 'team', 'email', 'server').isSecret);
  });

  it('shows what an object inherits, and leaves its level to Change Level', () => {
    assert.equal(pageAt(...ORDERS).rows.find(({ key }) => key === 'freshness')?.fallback, '2h');
    assert.ok(!keysAt(...ORDERS).includes('level'));
  });

  it('says why a text is not valid', () => {
    assert.match(entryProblem(stateOf(TEXT), [...ORDERS, 'freshness'], 'soon') ?? '', /must be a duration/);
    assert.equal(entryProblem(stateOf(TEXT), [...ORDERS, 'rejectionThreshold'], 'unlimited'), undefined);
  });

  it('says what refers to a removed entry, and what stays', () => {
    assert.match(said(set(['sources', 'shop'])), /used by: workspace qa, batch nightly\..*tables stay/);
    assert.match(said(set(['connections', 'shop'])), /used by: source shop\./);
    assert.deepEqual(reviewOf(set(['connections', 'shop'])).unusedVariables, ['SHOP_PASSWORD']);
    assert.match(said(set(['batches', 'nightly'])), /Nothing refers to the batch nightly/);
    assert.match(said(set(ORDERS)), /no longer loaded\. shop\.orders stays.*affects: workspace qa, batch nightly/);
  });

  it('says what a change rebuilds or removes, and nothing of any other', () => {
    assert.match(said(set([...ORDERS, 'mergeStrategy'], 'full')), /history of shop\.orders ends/);
    assert.match(said(set([...ORDERS, 'table'], 'sales')), /new table, shop\.sales\. shop\.orders stays/);
    const mask = set([...ORDERS, 'fields', 'email', 'mask'], 'email');
    assert.match(said(mask), /mask of email changes.*empties shop\.orders/);
    assert.ok(reviewOf(mask).needsMaskSecret);
    assert.match(said(set(['replications', 'sap', 'deleteFlag'], 'X')), /rebuild sap\.orders_merge/);
    assert.equal(said(set(['replications', 'sap', 'deleteFlag'], 'D'), set([...ORDERS, 'freshness'], '1h')), '');
  });
});
