import assert from 'node:assert/strict';
import { readDocument, YAML_LIMITS } from '../../../server/src/catalog/yaml/yaml-tree';
import { loadFilterParser, parseFilter } from '../../../server/src/sql/parse-filter';

const laughs = Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);

describe('limits', () => {
  for (const [name, text, message] of [
    ['a file that is too long', '#'.repeat(YAML_LIMITS.characters + 1), /more than 16000000 characters/],
    ['nesting just past the limit', '['.repeat(66) + ']'.repeat(66), /more than 64 levels/],
    ['a million open brackets', '['.repeat(1e6), /nested too deeply/],
    ['a million nested lists', `a:\n${'- '.repeat(1e6)}x\nb: c`, /nested too deeply/],
    ['a million stray brackets', ']'.repeat(1e6), /not valid YAML/],
    ['aliases that multiply', ['x-0: &a0 x', ...laughs].join('\n'), /more than 1000000 values/],
  ]) {
    it(`refuses ${name}`, () => assert.match(readDocument({ name, text }).problem.message, message));
  }

  it('refuses a filter that is too long', async () => {
    await loadFilterParser();
    assert.match(parseFilter('x'.repeat(100_001), 'postgres').problems[0].message, /longer than 100000/);
  });
});
