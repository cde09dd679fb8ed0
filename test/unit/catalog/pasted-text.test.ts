import assert from 'node:assert/strict';
import { ticked } from '../../../server/src/catalog/diagnostics/wording';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { check, entries } from '../../support/marked-catalog';

const messageOf = (marked: string): string => check(marked).diagnostics[0]?.message ?? '';

describe('text pasted from a web page', () => {
  before(loadFilterParser);

  it('has its odd blank marked where that breaks the YAML', () => {
    for (const blank of ['\u00a0', '\u3000']) {
      assert.match(messageOf(`version:«yaml-syntax|${blank}»1\ntarget: a`), /looks like a space/);
    }
  });

  it('has its code fence marked', () => {
    assert.match(messageOf('«yaml-syntax|```»yaml\nversion: 1\n```\n'), /code fence/);
  });

  it('has what cannot be seen in a name spelt out', () => {
    const marked = entries(`orders:\n  where: «unknown-field|status\u00a0»<> 'draft'`);
    assert.match(messageOf(marked), /no field `status<U\+00A0>`.*Did you mean `status`/);
    assert.equal(ticked('a b\u200b'), '`a b<U+200B>`');
  });

  it('may hold such a blank in a value, and joiners in a name', () => {
    check(entries('orders:\n  description: 5\u00a0km'));
    assert.equal(ticked('a\u200cb'), '`a\u200cb`');
  });
});
