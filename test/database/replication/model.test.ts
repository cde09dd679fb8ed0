import assert from 'node:assert/strict';
import fc from 'fast-check';
import { objectNamed, type Project } from '../../support/project';
import { callTask, createStaging, replicate, waiting } from '../../support/replication';
import { isReject, model, SETTINGS, UNCHANGED, type ChangeRecord, type ModelRow } from './model';

const HISTORIES = 250;
const MERGES = 5;

const VARIANTS = [
  { deleteType: 'soft' },
  { deleteType: 'soft', showSoftDeletes: true, sequenceField: 'lsn' },
  { deleteType: 'hard' },
  { deleteType: 'hard', sequenceField: 'lsn' },
];
type Variant = (typeof VARIANTS)[number];

/** Few values of each kind, so that ties are common. */
const record = fc.record({
  id: fc.constantFrom(1, 1, 2, null),
  ts: fc.constantFrom(1, 1, 2, 2, 3, 3, 10, 10, null),
  lsn: fc.constantFrom(2, 9, 10),
  op: fc.constantFrom('I', 'I', 'C', 'U', 'U', '', ' ', 'D', 'D', 'D', 'X', null),
  v: fc.constantFrom('a', 'b', 'B', '', null, UNCHANGED, UNCHANGED),
  w: fc.constantFrom('x', 'y', 'z', UNCHANGED),
});

const histories = fc.sample(fc.array(record, { minLength: 1, maxLength: 14, size: 'max' }), {
  seed: 20_240_611,
  numRuns: HISTORIES,
  unbiased: true,
});
const RECORDS: ChangeRecord[] = histories.flatMap((records, history) => records.map((it) => ({ ...it, history })));

/** The records that arrive before each merge: all of them, shuffled, and some again. */
function deliver(seed: number): ChangeRecord[][] {
  const arrival = fc.record({ merge: fc.nat(MERGES - 1), place: fc.nat() });
  const plans = fc.sample(fc.array(arrival, { minLength: 1, maxLength: 2 }), {
    seed,
    numRuns: RECORDS.length,
    unbiased: true,
  });
  const arrivals = RECORDS.flatMap((record, index) => (plans[index] ?? []).map((it) => ({ ...it, record })));
  arrivals.sort((a, b) => a.place - b.place);
  return Array.from({ length: MERGES }, (_, merge) =>
    arrivals.filter((it) => it.merge === merge).map((it) => it.record),
  );
}

/** Each variant gets the same records in three ways, of which one is all at once. */
const TABLES = VARIANTS.flatMap((variant, index) =>
  [deliver(index), deliver(index + 100), [RECORDS]].map((batches, way) => ({
    name: `t${index}_${way}`,
    variant,
    batches,
  })),
);

async function write(project: Project, table: string, records: ChangeRecord[] = []) {
  const sql = `insert into sap.${table} select * from json_populate_recordset(null::sap.${table}, $1)`;
  await project.target.query(sql, [JSON.stringify(records)]);
}

async function read(project: Project, relation: string, withDeleted: boolean) {
  const rows = await project.target.query(
    `select history, id, v, w, ${withDeleted ? '_deleted' : 'false'} from sap.${relation} order by 1, 2`,
  );
  return rows.map(([history, id, v, w, deleted]) => ({
    key: `${history}/${id}`,
    values: [v, w],
    deleted: deleted === 't',
  }));
}

/** Compares a relation with the model of what has arrived, and gives its rows. */
async function assertModel(project: Project, relation: string, arrived: ChangeRecord[], variant: Variant) {
  const withDeleted = relation.endsWith('_view') ? variant.showSoftDeletes === true : variant.deleteType === 'soft';
  const rows = await read(project, relation, withDeleted);
  const expected = new Map<string, ModelRow>(
    [...model(arrived, 'sequenceField' in variant)].filter(([, row]) => withDeleted || !row.deleted),
  );
  const story = (key: string) =>
    `${relation} ${JSON.stringify(variant)}, key ${key}, after\n` +
    arrived.flatMap((it) => (`${it.history}/${it.id}` === key ? [JSON.stringify(it)] : [])).join('\n');
  for (const { key, values, deleted } of rows) {
    const wanted = expected.get(key);
    if (wanted?.deleted !== deleted || wanted.values.some((value, at) => value !== undefined && value !== values[at])) {
      assert.fail(`Found ${JSON.stringify({ values, deleted })}, not ${JSON.stringify(wanted)}, in ${story(key)}`);
    }
    expected.delete(key);
  }
  assert.deepEqual([...expected.keys()].slice(0, 1).map(story), [], 'A row is missing');
  return rows;
}

describe('any history of changes, shuffled, replayed and split into merges', () => {
  it('gives the table of the model, which the view shows before each merge', async () => {
    const columns = 'history integer not null, id integer, ts integer, lsn bigint, op text, v text, w varchar(5)';
    const project = await createStaging(TABLES.map(({ name }) => `create table sap.${name} (${columns});`).join(''));
    const settings = TABLES.map(
      ({ name, variant }) => [name, { ...variant, candidateKey: ['history', 'id'] }] as const,
    );
    replicate(project, Object.fromEntries(settings), SETTINGS);

    // The first records are in staging before there is a stream.
    for (const { name, batches } of TABLES) await write(project, name, batches[0]);
    const run = await project.json('merge');

    for (const { name, variant, batches } of TABLES) {
      const [first = [], ...later] = batches;
      const { read: merged, rejected } = objectNamed(run, name);
      assert.deepEqual([merged, rejected], [first.length, first.filter(isReject).length], name);
      const arrived = [...first];
      await assertModel(project, `${name}_merge`, arrived, variant);
      for (const batch of later) {
        await write(project, name, batch);
        arrived.push(...batch);
        const before = await assertModel(project, `${name}_view`, arrived, variant);
        await callTask(project, name);
        assert.deepEqual(await assertModel(project, `${name}_view`, arrived, variant), before, name);
        await assertModel(project, `${name}_merge`, arrived, variant);
        assert.equal(await waiting(project, name), 0);
      }
    }
  });
});
