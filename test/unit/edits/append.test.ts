import assert from 'node:assert/strict';
import { planEdits } from '../../../server/src/language/edits/plan-edits';
import { edited, MAIN, marked } from '../../support/lsp-marked';

function appended(text) {
  const known = marked(text);
  const change = { kind: 'append' as const, path: ['batches', 'b', 'steps'], value: { populate: 'qa' } };
  return edited(known.files, planEdits(known.catalog, known, [change]))[MAIN];
}

/** What is between `«` and `»` is what must be added. */
const CASES = {
  'a new section': 'version: 1\n«batches:\n  b:\n    steps:\n      - { populate: qa }\n»',
  'a block list with comments':
    'batches:\n  b:\n    steps:\n      # first\n      - load: a # why\n«      - { populate: qa }\n»\n  # next\n  c:\n',
  'a list level with its key':
    'batches:\n  b:\n    steps:\n    - load: a\n      full: true\n«    - { populate: qa }\n»    timezone: UTC\n',
  'a file with no final newline': 'batches:\r\n  b:\r\n    steps:\r\n      - load: a«\r\n      - { populate: qa }»',
  'a list that ends in a block scalar':
    'batches:\n  b:\n    steps:\n      - populate: a\n        globalFilter: |\n          x = 1\n«      - { populate: qa }\n»target: t\n',
  'a list that ends in an alias':
    'batches:\n  a:\n    steps:\n      - &s { load: a }\n  b:\n    steps:\n      - *s\n«      - { populate: qa }\n»',
  'a flow list': 'batches: { b: { steps: [{ load: a }«, { populate: qa }» ] } }\n',
  'a flow list with a last comma and a comment':
    'batches:\n  b:\n    steps: [\n      { load: "#a" },« { populate: qa }» # why\n    ]\n',
  'an empty list': 'batches:\n  b:\n    steps: [«{ populate: qa }»]\n',
  'a blank value': 'batches:\n  b:\n    steps:« [{ populate: qa }]»\n',
};

describe('appending to a list', () => {
  for (const [name, text] of Object.entries(CASES)) {
    it(`writes only the new item in ${name}`, () =>
      assert.equal(appended(text.replace(/«[^»]*»/, '')), text.replace(/[«»]/g, '')));
  }

  it('leaves what an alias of the list means', () =>
    assert.equal(
      appended('batches:\n  b:\n    steps: &s [{ load: a }]\n  c:\n    steps: *s\n'),
      'batches:\n  b:\n    steps: &s [{ load: a }, { populate: qa }]\n  c:\n    steps: [{ load: a }]\n',
    ));

  it('refuses a value that is no list', () =>
    assert.throws(() => appended('batches: { b: { steps: x } }'), /"steps" is not a list/));
});
