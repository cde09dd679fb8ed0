import assert from 'node:assert/strict';
import type { QueryReport } from '../../server/src/protocol/jobs';
import { jsonOf } from '../support/cli';
import { expectStreamed, MANY, readOnlyTheStart } from '../support/long-queries';
import { createProject } from '../support/project';

const SERIES = `select generate_series(1, ${MANY}) as n`;
const ENDLESS = 'select generate_series(1, 1e15)';

describe('a long result', () => {
  it('is streamed from a server, as JSON or as one table', async () => {
    const project = await createProject();
    project.catalog({});
    await expectStreamed(project, 'shop', SERIES, ENDLESS);
    const lines = (await project.run('query', SERIES)).stdout.split('\n');
    assert.deepEqual(lines.slice(0, 3), ['    n', '-----', '    1']);
    assert.deepEqual(lines.slice(MANY + 1), ['25000', '(25,000 rows)', '']);
  });

  it('ends its JSON document with an error that comes late', async () => {
    const project = await createProject();
    project.catalog({});
    const result = await project.run('query', '--json', `select 1 / (${MANY} - n) from (${SERIES}) s`);
    const { error, rows, rowCount } = jsonOf<Partial<QueryReport> & { error: string }>(result);
    assert.deepEqual([result.code, rows?.[0], rowCount], [1, ['0'], undefined]);
    assert.match(error, /division by zero/);
  });

  it('is streamed from an embedded database, where a write outlasts its reader', async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'embedded:shop';
    project.catalog({});
    await readOnlyTheStart(
      project,
      'query',
      '--connection',
      'shop',
      `create table t (n int); insert into t select generate_series(1, 100000) returning n`,
    );
    await expectStreamed(project, 'shop', `select n from t where n <= ${MANY}`, ENDLESS);
    assert.deepEqual((await project.json('query', '--connection', 'shop', 'select count(*) from t')).rows, [
      ['100000'],
    ]);
  });

  it('has each large rejected row whole', async () => {
    const project = await createProject(`create table t (id int primary key, v text, note text);
      insert into t select n, 'n/a', repeat('x', n) || repeat(E'🌊\\\\\\t', 100000) from generate_series(1, 6) n`);
    project.catalog({ t: { rejectionThreshold: 6, fields: { v: { type: 'integer' } } } });
    assert.equal((await project.load()).rejected, 6);
    const { rejects, total } = await project.json('rejects', '--limit', '5');
    assert.equal(total, 6);
    assert.deepEqual(
      rejects.map(({ raw }) => JSON.parse(raw) as unknown),
      [1, 2, 3, 4, 5].map((id) => ({ id, v: 'n/a', note: 'x'.repeat(id) + '🌊\\\t'.repeat(100_000) })),
    );
    assert.match(
      (await project.run('rejects', '--limit', '5')).stdout,
      /\n5 of 6 rejected rows in .* --limit shows more.\n$/,
    );
    await readOnlyTheStart(project, 'rejects');
  });
});
