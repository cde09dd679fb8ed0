import assert from 'node:assert/strict';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { check, entries, source } from '../../support/marked-catalog';

const where = (scalar) => entries(`orders:\n  where: ${scalar.replaceAll('\n', '\n    ')}`);

describe('filters in a catalog', () => {
  before(loadFilterParser);

  const styles = {
    plain: "größe > 1 and status = '😀'\n  and «unknown-field|stauts» = 'a'",
    'single-quoted': "'status = ''ä''\n\n  and «unknown-field|stauts» = ''a'''",
    'double-quoted': String.raw`"status = '\U0001F600\u00e4\x20\t' \
  \ and\n«unknown-field|\"st\x61uts\"» = 'a'"`,
    folded: ">- # a note\nstatus = 'ä'\n\n  and «unknown-field|stauts» = 'a'\nand true",
    literal: "|+\n\nstatus = 'ä' -- note\nand «unknown-field|stauts» = 'a'\n",
  };
  for (const [style, scalar] of Object.entries(styles)) {
    it(`have a misspelt field marked exactly in a ${style} scalar`, () => {
      assert.match(check(where(scalar)).diagnostics[0].message, /Did you mean `status`/);
      check(where(scalar).replaceAll('\n', '\r\n'));
    });
  }

  it('have their syntax checked without metadata, and their names not', () => {
    check(where('nothing = «sql-syntax|=» 1'), {});
    check(where('nothing = 1«not-a-condition|;»'), {});
    check(entries('nowhere: { watermark: never, fields: { none: false } }'), {});
  });

  it('are told apart from a comment that follows them', () => {
    check(where("«filter-cut|status = 'a #1'»"));
    check(where("«filter-cut|status #>> '{a}' = 'x'»"));
    check(where('«filter-cut|id # 4 = 0»'));
    check(where("status = 'a' # it's new"));
    check(where('id = 1 # 2'));
    check(where(`"status = 'a #1'"`));
  });

  it('warn of a parameter with no value', () => {
    const text = `parameters: { Since: 1 }\n${where('id > $SINCE and id < «missing-parameter|$until» and at < $run_time')}`;
    assert.equal(check(text).diagnostics[0].severity, 'warning');
  });

  it('warn of the run date under an incremental load', () => {
    check(entries('orders: { mergeStrategy: direct, where: day = «moving-filter|$run_date» }'));
  });

  it("may take the object's own name for its row", () => {
    check(where("to_jsonb(Orders) ? 'id' and «unknown-field|customers» is null"));
  });

  it('may use a disabled field', () => {
    check(entries('customers: { where: card is null, fields: { card: false } }'));
  });

  it('block only the objects that end up with them', () => {
    const text = source(
      'defaults: { where: id = «sql-syntax|=» 1 }\nobjects:\n  orders:\n  customers: { where: id = 1 }',
    );
    assert.deepEqual(check(text).diagnostics[0].scope, { source: 'shop', objects: ['shop.public.orders'] });
  });
});
