import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import fc from 'fast-check';
import { LONGEST } from '../../../server/src/catalog/model/masks';
import { maskerFor } from '../../../server/src/engine/masks/maskers';
import { MaskSecret } from '../../../server/src/engine/masks/secret';
import { FIRST_NAMES, LAST_NAMES } from '../../../server/src/engine/masks/words';

const SECRET = 'a secret of the tests';
const masker = (kind, type = 'text') => maskerFor({ kind, origin: '' }, type, () => new MaskSecret(SECRET));

/** Users' stored values depend on these. */
const PINNED = [
  ['email', 'text', 'mary@shop.test', 'enno.3ikd8r4k0ssso@example.com'],
  ['name', 'text', 'Mary Smith', 'Filipa Willowby'],
  ['firstName', 'text', 'Mary', 'Lasse'],
  ['lastName', 'text', 'Smith', 'Junipero'],
  ['scramble', 'text', '+49 (30) Ab-12', '+64 (16) Lm-76'],
  ['scramble', 'character(40)', 'Żółć 0123456789 0123456789 0123456789  ', 'Cbvp 2845528091 7504238307 7987260243'],
  ['permute', 'smallint', '7', '10706'],
  ['permute', 'integer', '-100000', '-1983305281'],
  ['permute', 'bigint', '9007199254740993', '4523340548325981682'],
  ['permute', 'numeric(20,0)', '18446744073709551615', '10301297345975251832'],
  ['permute', 'uuid', '0B7C7E0E-5C1A-4D6B-9E0F-3A2B1C0D9E8F', 'cf4ae544-ca64-4d4f-b0e6-f11e90884bd2'],
  ['shiftDate', 'date', '2024-02-29', '2024-03-24'],
  ['shiftDate', 'timestamp with time zone', '2024-01-31 23:30:00.5+00', '2024-02-02 23:30:00.5+00'],
];

describe('masks', () => {
  it('give the results that they always have', () => {
    for (const [kind, type, real, masked] of PINNED)
      assert.equal(masker(kind, type)(real), masked, `${kind} of ${real}`);
    assert.equal(masker('hash')('Mary'), createHmac('sha256', SECRET).update('Mary').digest('hex'));
  });

  it('are keyed by HMAC-SHA-256, for a secret and a value of any length', () => {
    const texts = [
      '',
      'a',
      '\ud800',
      ...[55, 64, 341, 342, 2000].flatMap((it) => ['x'.repeat(it), '€'.repeat(it)]),
      'b',
    ];
    for (const key of [SECRET, 'k'.repeat(64), 'k'.repeat(65), 'é'.repeat(40)]) {
      const secret = new MaskSecret(key);
      for (const text of texts) {
        assert.equal(secret.hex(text), createHmac('sha256', key).update(text).digest('hex'));
        assert.deepEqual(secret.bytes('name', text), createHmac('sha256', key).update(`name\0${text}`).digest());
      }
    }
  });

  for (const kind of ['permute', 'email']) {
    it(`keep a million distinct values distinct under ${kind}`, () => {
      const [mask, seen] = [masker(kind), new Set()];
      for (let value = 1; value <= 1_000_000; value++) seen.add(mask(String(value)));
      assert.equal(seen.size, 1_000_000);
    });
  }

  it('keep an integer in every type that it fits, and on its side of zero', () => {
    const mask = masker('permute');
    const facts = (value: bigint) => [value < 0n, ...[16, 32, 64].map((bits) => BigInt.asIntN(bits, value) === value)];
    const edges = [15n, 31n, 63n].flatMap((bits) =>
      [-1n, 0n, 1n].flatMap((step) => [2n ** bits + step, -(2n ** bits) - step]),
    );
    const drawn = [16n, 32n, 63n].flatMap((bits) =>
      fc.sample(fc.bigInt(-(2n ** bits), 2n ** bits), { seed: 1, numRuns: 300 }),
    );
    const values = [...new Set([...edges, ...drawn, 0n])].filter((value) => value >= -(2n ** 63n));
    const masked = values.map((value) => BigInt(mask(String(value))));
    assert.deepEqual(masked.map(facts), values.map(facts));
    assert.equal(new Set(masked).size, values.length);
    assert.equal(mask('1.5'), undefined);
  });

  it('move each day to another of its own, by 30 at most, and an instant alike in every spelling', () => {
    const mask = masker('shiftDate');
    const days = Array.from({ length: 800 }, (_, day) => new Date(Date.UTC(1969, 0, day)).toISOString().slice(0, 10));
    const moves = days.map((day) => Math.abs(Date.parse(mask(day)) - Date.parse(day)) / 86_400_000);
    assert.deepEqual([Math.min(...moves), Math.max(...moves) <= 30, new Set(days.map(mask)).size], [1, true, 800]);
    assert.equal(Date.parse(mask('2024-02-01T01:30:00+02:00')), Date.parse(mask('2024-01-31T23:30:00+00:00')));
  });

  it('make no name longer than the catalog allows for', () => {
    const longest = (words: string[]) => Math.max(...words.map(({ length }) => length));
    assert.deepEqual([longest(FIRST_NAMES), longest(LAST_NAMES)], [LONGEST.firstName, LONGEST.lastName]);
  });
});
