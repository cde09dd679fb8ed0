import assert from 'node:assert/strict';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { check, entries, source } from '../../support/marked-catalog';

describe('slips that valid YAML hides', () => {
  before(loadFilterParser);

  it('warns of a misspelt exclusion in defaults or a glob', () => {
    for (const text of [
      source('defaults: { fields: { «unknown-field|emial»: false } }\nobjects:\n  "*":'),
      entries('"*": { fields: { «unknown-field|emial»: { enabled: false } } }'),
    ]) {
      const [{ severity, message }] = check(text).diagnostics;
      assert.equal(severity, 'warning');
      assert.match(message, /`email`, which is loaded from public\.customers/);
    }
  });

  it('lets an inherited field be absent otherwise', () => {
    check(entries('"*": { fields: { email: false, emial: false, password: false, nmae: { description: x } } }'));
  });

  it('warns of a date whose day and month could be swapped', () => {
    check('parameters:\n  a: «ambiguous-date|01/02/2024»\n  b: [«ambiguous-date|1.2.2024 10:00», 2024-02-01, 1.2.3]');
  });

  it("warns of a password in a variable's default", () => {
    check('connections:\n  a: postgres://u:«plain-password|${P:-pw}»@h');
    check('connections:\n  a: ${URL:-postgres://u:«plain-password|pw»@h}');
    check('connections:\n  a: postgres://${U:-me}:${P:-}@${H:-h:1}/d');
  });

  it('says that a variable needs its braces', () => {
    const [{ message }] = check('connections:\n  a: postgres://u:«plain-password|$PW»@h').diagnostics;
    assert.match(message, /needs braces/);
    assert.doesNotMatch(message, /PW/);
  });

  it('reads lines that end in a lone carriage return', () => {
    assert.equal(check(entries('orders: { table: o }').replaceAll('\n', '\r')).object('orders').table, 'o');
  });
});
