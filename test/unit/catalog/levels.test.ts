import assert from 'node:assert/strict';
import { hints } from '../../../server/src/language/annotations';
import { planEdits } from '../../../server/src/language/edits/plan-edits';
import { hover } from '../../../server/src/language/hover/hover';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { edited, MAIN, marked } from '../../support/lsp-marked';
import { check, entries, source } from '../../support/marked-catalog';

const unlocked = (more = '') => `settings:\n  levels: { lockToManaged: false${more} }\n`;
const levelsOf = ({ all }) => all.map((it) => [it.metadata.name, it.level, it.levelIsDefault, it.sampleProbability]);

describe('levels in the catalog', () => {
  before(loadFilterParser);

  it('are managed unless the files say otherwise', () => {
    assert.deepEqual(levelsOf(check(entries('"*":')))[0], ['customers', 'managed', true, 0.01]);
    const lower = check(unlocked(', default: addressed, sampleProbability: 0.5') + entries('"*":'));
    assert.deepEqual(levelsOf(lower)[0], ['customers', 'addressed', true, 0.5]);
  });

  it('come from the entry, a glob, the defaults or the source', () => {
    const text = source(`level: addressed
sampleProbability: 0
defaults: { level: registered }
objects:
  customers: { level: null }
  orders: { sampleProbability: 1e-3 }
  log_*: { level: managed, sampleProbability: 1 }
  log_b: { level: addressed }`);
    assert.deepEqual(levelsOf(check(unlocked() + text)), [
      ['customers', 'addressed', false, 0],
      ['orders', 'registered', false, 0.001],
      ['log_a', 'managed', false, 1],
      ['log_b', 'addressed', false, 1],
    ]);
  });

  it('refuse a bad value', () => {
    check(source('level: «invalid-value|copied»\nsampleProbability: «invalid-value|1.5»'));
    check('settings: { levels: { sampleProbability: «invalid-value|-1», «unknown-key|lock»: true } }');
  });

  it('block, when locked, only the objects that end up with the level', () => {
    const text = source(`level: «level-locked|registered»
objects:
  orders: { level: managed }
  log_*: { level: «level-locked|addressed» }
  log_b: { level: managed }`);
    assert.deepEqual(
      check(text).diagnostics.map(({ scope }) => scope.objects),
      [['shop.public.customers'], ['shop.public.log_a']],
    );
    check(text, {});
  });

  it('report contradictory settings once, for the whole catalog', () => {
    const text = `settings: { levels: { default: «level-locked|registered», lockDefault: true } }\n${source('level: managed')}`;
    assert.deepEqual(check(text).diagnostics[0].scope, {});
  });

  it('ask no key or watermark of an object that is not copied', () => {
    for (const tables of [undefined, {}]) {
      check(unlocked() + entries('log_a: { level: registered, mergeStrategy: incremental }'), tables);
      check(unlocked() + source('level: addressed\nobjects: { log_a: { mergeStrategy: incremental } }'), tables);
    }
    check(unlocked() + entries('orders: { level: registered, fields: { id: false } }'));
  });

  it('still ask them where an earlier default may hold', () => {
    check(unlocked(', default: registered') + entries('log_a: { mergeStrategy: «missing-key|direct» }'));
  });

  it('show in hover and hints with their origin', () => {
    const shown = (text) => {
      const known = marked(text);
      const labels = hints(known, MAIN, { start: 0, end: text.length }).map(({ label }) => label);
      return [hover(known, known.cursor).markdown.replaceAll('\\', ''), labels];
    };
    const [inherited, labels] = shown(unlocked() + source('level: registered\nobjects:\n  ord‸ers:'));
    assert.match(inherited, /level \| registered \| source shop \(main.catalog.yaml:7\)/);
    assert.deepEqual(labels, ['registered']);
    const [fallback, byDefault] = shown(unlocked(', default: addressed') + entries('ord‸ers:'));
    assert.match(fallback, /level \| addressed \| settings.levels \(main.catalog.yaml:2\), unless/);
    assert.deepEqual(byDefault, ['addressed by default']);
  });

  it('are edited on an object, a source and the settings at once', () => {
    const known = marked(entries('"*": {} # all'));
    const edits = planEdits(known.catalog, known, [
      { kind: 'key', path: ['settings', 'levels', 'lockToManaged'], value: false },
      { kind: 'key', path: ['settings', 'levels', 'sampleProbability'], value: 1e-7 },
      { kind: 'key', path: ['sources', 'shop', 'level'], value: 'addressed' },
      { kind: 'object', source: 'shop', object: 'shop.public.orders', setting: ['level'], value: 'managed' },
    ]);
    assert.deepEqual(levelsOf(check(edited(known.files, edits))).slice(0, 2), [
      ['customers', 'addressed', false, 1e-7],
      ['orders', 'managed', false, 1e-7],
    ]);
  });
});
