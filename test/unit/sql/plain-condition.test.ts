import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { plainColumns } from '../../../server/src/sql/plain-condition';
import { fieldNamedBy } from '../../../server/src/sql/postgres-fields';
import { parsePostgresCondition } from '../../../server/src/sql/postgres-filter';
import { tokenizeIn, withoutComments } from '../../../server/src/sql/tokens';

/** Whether the text is plain. If it is, PostgreSQL's grammar must accept it and find the same fields. */
function isPlain(text: string): boolean {
  const tokens = tokenizeIn('postgres', text);
  const fields = plainColumns(tokens)?.flatMap((column) => fieldNamedBy(column) ?? []);
  if (fields) assert.deepEqual({ fields }, parsePostgresCondition(text, withoutComments(tokens)), text);
  return fields !== undefined;
}

describe('plain conditions', () => {
  before(loadFilterParser);

  it('covers everyday filters', () => {
    for (const text of [
      "status <> 'draft' and created_at >= $since",
      'not ("Order No" in (1, 2.5, $ids) or deleted is not true)',
      "name not like 'O''B%' AND day between $from$ and current_date",
      'active and xmin!=7',
    ]) {
      assert.ok(isPlain(text), text);
    }
  });

  it('leaves anything else to the grammar', () => {
    for (const text of [
      'a < = 1',
      'a = b = c',
      "a = 'b''",
      '"" = 1',
      'a = 1 /*',
      'a = 1and b',
      'f(a)',
      'a not',
      '()',
    ]) {
      assert.ok(!isPlain(text), text);
    }
  });

  it("agrees with the grammar on every word that is in the grammar's program", () => {
    const program = readFileSync(require.resolve('libpg-query/wasm/libpg-query.wasm'), 'latin1');
    const words = new Set(program.match(/(?<=\0)[a-z_]{2,20}(?=\0)/g));
    assert.ok(words.has('tablesample') && words.has('between'));
    for (const word of words) {
      for (const text of [`not ${word} = ${word} and ${word} in (${word})`, `${word} between ${word} and (${word})`]) {
        isPlain(text);
      }
    }
  });

  it('agrees with the grammar on random conditions, whole or damaged', () => {
    const operand = fc.constantFrom(
      ...`a B "c""d" "é" time between 1 2.5 1e 'x' '''' $p $q$ null ctid user`.split(' '),
    );
    const link = fc.constantFrom(
      ...'=,<>,<=,!=,=>,<=>,and,or,and not,like,not ilike,between,is,is not,in (,not in (,and (,) or'.split(','),
      ',',
    );
    const step = fc.tuple(link, fc.constantFrom(' ', ' ', '', '\n'), operand, fc.constantFrom(' ', ' ', '', ')'));
    const texts = fc.sample(fc.tuple(operand, fc.array(step, { maxLength: 4 })), { seed: 8, numRuns: 20_000 });
    const plain = texts.filter(([first, steps]) => isPlain(`${first} ${steps.flat().join('')}`));
    assert.ok(plain.length > 2000, `only ${plain.length} were plain`);
  });
});
