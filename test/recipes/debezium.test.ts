import assert from 'node:assert/strict';
import { recipe, recipeProject } from './fixture';

const UNAVAILABLE = '__debezium_unavailable_value';

type Change = [op: string, ts_ms: number, lsn: number | null, id: number, status: string, note: string | null];

function properties(file: string): Record<string, string | undefined> {
  return Object.fromEntries([...recipe(file).matchAll(/^([\w.]+)=(.*)/gm)].map(([, name, value]) => [name, value]));
}

const [source, sink] = [properties('source.properties'), properties('sink.properties')];
const STAGING = sink['collection.name.format'] ?? '';
const ADDED = source['transforms.unwrap.add.fields']?.split(',') ?? [];

/** A change as ExtractNewRecordState flattens it: the row, the fields that the recipe adds, and `__deleted`. */
function flattened([op, ts_ms, lsn, id, status, note]: Change) {
  const metadata: Record<string, unknown> = { op, ts_ms, lsn };
  const added = Object.fromEntries(ADDED.map((field) => [`__${field}`, metadata[field]]));
  return { id, status, note, ...added, __deleted: String(op === 'd') };
}

/** A project whose staging table is as the sink creates it, and belongs to the sink's login. */
async function withSink() {
  const project = await recipeProject('catalog/cdc.catalog.yaml');
  const [writer, loader] = [await project.server.createLogin(), await project.server.createLogin()];
  const added = ADDED.map((field) => `__${field} ${field === 'op' ? 'text' : 'bigint'}`).join(', ');
  await project.target.query(`
    create schema ${STAGING.split('.')[0]} authorization ${writer.user};
    grant ${writer.user} to ${loader.user};
    grant create, temporary on database ${project.target.name} to ${loader.user};
    set role ${writer.user};
    create table ${STAGING} (id int not null, status text not null, note text, __deleted text, ${added})`);
  project.env.LAKE_URL = project.target.urlFor(loader);
  const session = await project.target.session();
  await session.query(`set role ${writer.user}`);
  const insert = `insert into ${STAGING} select * from json_populate_recordset(null::${STAGING}, $1)`;
  return {
    deliver: (...changes: Change[]) => session.query(insert, [JSON.stringify(changes.map(flattened))]),
    merge: () => project.json('merge', '-C', 'catalog'),
    read: (object: string, columns = 'id, status, note') =>
      project.target.query(`select ${columns} from ${STAGING}_${object} order by id`),
  };
}

describe('the Debezium recipe', () => {
  it('has connectors that put every record into staging', () => {
    assert.equal(sink.topics, `${source['topic.prefix']}.${source['table.include.list']}`);
    assert.equal(source['transforms.unwrap.delete.tombstone.handling.mode'], 'rewrite');
    assert.deepEqual([sink['insert.mode'], sink['primary.key.mode']], ['insert', 'none']);
  });

  it('merges a snapshot and the changes after it, also when they are delivered twice', async () => {
    const { deliver, merge, read } = await withSink();
    const now = 1_750_000_000_000;
    const snapshot: Change[] = [
      ['r', now, 100, 1, 'new', 'large'],
      ['r', now, 100, 2, 'new', 'gone'],
    ];
    await deliver(...snapshot);
    await merge();

    const changes: Change[] = [
      // It was written before the snapshot's position, and committed after it.
      ['u', now + 1, 90, 1, 'paid', UNAVAILABLE],
      // Under the default replica identity a delete has its key, and blanks where NULL is not allowed.
      ['d', now + 2, 110, 2, '', null],
      ['c', now + 3, 120, 3, 'new', 'first'],
      ['u', now + 3, 130, 3, 'paid', null],
      // A row of an incremental snapshot has no position.
      ['r', now + 4, null, 4, 'new', null],
    ];
    const current = [
      ['1', 'paid', 'large'],
      ['3', 'paid', null],
      ['4', 'new', null],
    ];
    await deliver(...changes);
    assert.deepEqual(await read('view'), current);
    await merge();
    const merged = await read('merge', 'id, status, note, _deleted');
    assert.deepEqual(merged[1], ['2', 'new', 'gone', 't']);

    await deliver(...snapshot, ...changes.slice(0, 3));
    await merge();
    assert.deepEqual(await read('merge', 'id, status, note, _deleted'), merged);
    assert.deepEqual(await read('view'), current);
  });
});
