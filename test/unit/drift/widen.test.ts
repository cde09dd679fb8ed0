import assert from 'node:assert/strict';
import { widen } from '../../../server/src/engine/target/widen';

const [TIMESTAMP, TIMESTAMPTZ] = ['timestamp without time zone', 'timestamp with time zone'];

describe('widening', () => {
  for (const [a, b, both] of [
    ['smallint', 'bigint', 'bigint'],
    ['integer', 'numeric(8,2)', 'numeric(12,2)'],
    ['numeric(5,4)', 'numeric(6,1)', 'numeric(9,4)'],
    ['numeric(1000,0)', 'numeric(5,2)', 'numeric'],
    ['numeric', 'integer', 'numeric'],
    ['smallint', 'real', 'real'],
    ['integer', 'real', 'numeric'],
    ['bigint', 'double precision', 'numeric'],
    ['real', 'double precision', 'double precision'],
    ['character varying(5)', 'character varying(9)', 'character varying(9)'],
    ['character varying(5)', 'character varying', 'character varying'],
    ['character(2)', 'character(4)', 'bpchar'],
    ['bit(2)', 'bit(4)', 'bit varying'],
    ['timestamp(3) without time zone', TIMESTAMP, TIMESTAMP],
    ['date', TIMESTAMP, TIMESTAMP],
    ['json', 'jsonb', 'json'],
    ['cidr', 'inet', 'inet'],
    ['integer[]', 'bigint[]', 'bigint[]'],
    ['integer[]', 'integer', 'text'],
    ['boolean', 'integer', 'text'],
    ['text', 'bigint', 'text'],
  ]) {
    it(`holds ${a} and ${b} in ${both}, whichever came first`, () => {
      assert.deepEqual([widen(a, b), widen(b, a)], [both, both]);
    });
  }

  it('gives zoneless times a zone, but never takes it for times that keep coming without one', () => {
    assert.deepEqual([widen(TIMESTAMP, TIMESTAMPTZ), widen(TIMESTAMPTZ, TIMESTAMP)], [TIMESTAMPTZ, 'text']);
  });
});
