/** Random schemas, against the three rules applied to rows in memory. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { Project } from '../../support/project';
import { sandboxOf } from './subset-fixture';

const ROWS = 6;
/** Each table has the keys (id), (code) and (a, b), unless it is keyless. A reference goes to one of them. */
const KEYS = { id: ['id'], code: ['code'], pair: ['a', 'b'] };
const keyOf = (row: number) => ({ id: row, code: `c ${row}'`, a: row % 2, b: row >> 1 });

const reference = fc.record({
  parent: fc.nat(4),
  key: fc.constantFrom('id', 'code', 'pair'),
  upOnly: fc.constantFrom(false, false, false, true),
  /** For each row, the parent's row. `half` has a NULL in one of two fields. */
  targets: fc.array(fc.oneof(fc.nat(ROWS - 1), fc.nat(ROWS - 1), fc.constantFrom(null, 'half')), {
    minLength: ROWS,
    maxLength: ROWS,
  }),
});
const table = fc.record({
  keyless: fc.constantFrom(false, false, false, true),
  role: fc.constantFrom('open', 'open', 'open', 'open', 'filtered', 'whole'),
  passes: fc.uniqueArray(fc.nat(ROWS - 1), { minLength: 1, maxLength: 2 }),
  references: fc.array(reference, { maxLength: 3, size: 'max' }),
});
const schemas = fc.array(table, { minLength: 2, maxLength: 5, size: 'max' }).map((drawn) => {
  const tables = drawn.map((it, at) => (at === 0 ? { ...it, keyless: false, role: 'filtered' } : it));
  const parents = tables.flatMap(({ keyless }, at) => (keyless ? [] : at));
  return tables.map((it) => ({
    ...it,
    references: it.references.map((ref) => ({ ...ref, parent: parents[ref.parent % parents.length]! })),
  }));
});
type Schema = typeof schemas extends fc.Arbitrary<infer T> ? T : never;

function expectedRows(schema: Schema): number[][] {
  const all = [...Array(ROWS).keys()];
  const kept = schema.map(({ role, passes }) => new Set(role === 'whole' ? all : role === 'filtered' ? passes : []));
  const links = schema.flatMap(({ references }, child) =>
    references.flatMap(({ parent, targets, upOnly }) =>
      targets.flatMap((target, row) => (typeof target === 'number' ? { child, row, parent, target, upOnly } : [])),
    ),
  );
  const untilSettled = (step: (link: (typeof links)[number]) => unknown) => links.forEach(() => links.forEach(step));
  untilSettled(({ child, row, parent, target, upOnly }) => {
    const goesDown = !upOnly && schema[child]!.role === 'open' && schema[parent]!.role !== 'whole';
    return goesDown && kept[parent]!.has(target) && kept[child]!.add(row);
  });
  untilSettled(({ child, row, parent, target }) => kept[child]!.has(row) && kept[parent]!.add(target));
  return kept.map((rows) => [...rows].sort());
}

const fieldsOf = (place: number, key: keyof typeof KEYS) => KEYS[key].map((name) => `r${place}_${name}`);
const literal = (value: unknown) => (typeof value === 'string' ? `'${value.replace("'", "''")}'` : String(value));

function sqlOf(schema: Schema, prefix: string, inline: boolean): string {
  const constraints: string[] = [];
  const tables = schema.map(({ keyless, references }, at) => {
    const columns = ['n int'];
    if (!keyless) columns.push('id int primary key', 'code varchar(9) unique', 'a int', 'b int');
    const rules = keyless ? [] : ['unique (a, b)'];
    references.forEach(({ parent, key }, place) => {
      const fields = fieldsOf(place, key);
      columns.push(...fields.map((name) => `${name} ${key === 'code' ? 'varchar(9)' : 'int'}`));
      const rule = `foreign key (${fields}) references ${prefix}${parent} (${KEYS[key]})`;
      if (inline) rules.push(rule);
      else constraints.push(`alter table ${prefix}${at} add ${rule};`);
    });
    const rows = [...Array(ROWS).keys()].map((row) => {
      const referring = references.flatMap(({ key, targets: { [row]: target } }): unknown[] =>
        typeof target === 'number'
          ? KEYS[key].map((name) => Reflect.get(keyOf(target), name))
          : key === 'pair'
            ? [target && 0, null]
            : [null],
      );
      return `(${[row, ...(keyless ? [] : Object.values(keyOf(row))), ...referring].map(literal)})`;
    });
    return `create table ${prefix}${at} (${[...columns, ...rules]}); insert into ${prefix}${at} values ${rows};`;
  });
  return [...tables, ...constraints].join('\n');
}

/** `open` gives a project whose source has run that SQL. SQLite takes foreign keys only `inline`. */
export function subsetSuite(
  open: (sql: string) => Promise<Project>,
  { seed = 1, count = 8, inline = false, readFrom = 'source' },
) {
  it(`takes the rows that the three rules give in ${count} random schemas, from the ${readFrom}`, async () => {
    const drawn = fc.sample(schemas, { seed, numRuns: count, unbiased: true });
    const project = await open(drawn.map((schema, number) => sqlOf(schema, `s${number}_t`, inline)).join('\n'));
    const tables = drawn.flatMap((schema, number) => {
      const expected = expectedRows(schema);
      return schema.map((it, at) => ({ ...it, name: `s${number}_t${at}`, expected: expected[at]! }));
    });
    const references = tables.flatMap(({ name, references }) =>
      references.flatMap(({ key, upOnly }, place) =>
        upOnly ? { from: name, fields: fieldsOf(place, key), follow: 'up' } : [],
      ),
    );
    const tableFilters = tables
      .filter(({ role }) => role === 'filtered')
      .map(({ name, passes }) => ({ tables: [name], filter: `n in (${passes})` }));
    const whole = tables.filter(({ role }) => role === 'whole').map(({ name }) => name);
    sandboxOf(project, { subset: true, tableFilters, whole, readFrom }, {}, { references });
    if (readFrom === 'target') await project.json('load');
    const run = await project.json('populate', 'qa');
    assert.doesNotMatch(JSON.stringify(run), /left out/);
    const target = await project.target.session();
    for (const { name, expected } of tables) {
      assert.equal(String(await target.query(`select n from box.${name} order by n`)), String(expected), name);
    }
    assert.ok(tables.some(({ expected, role }) => role === 'open' && expected.length > 0 && expected.length < ROWS));
  });
}
