import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { QueryReport } from '../../../server/src/protocol/jobs';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf, startCli } from '../../support/cli';
import { changes, onlyObject } from '../../support/project';

const CATALOG = `connections: { lake: "embedded:lake" }
target: lake
replications:
  sap: { timestampField: ts, changeField: op, tables: { t: { candidateKey: [id] } } }
`;

describe('a replication in an embedded database', () => {
  let folder = '';
  before(() => (folder = mkdtempSync(join(tmpdir(), 'tidemark-embedded-'))));
  after(() => rmSync(folder, { recursive: true, force: true }));

  async function run<T>(...args: string[]) {
    const result = await startCli(folder, [...args, '--json']).done;
    assert.equal(result.code, 0, result.stdout + result.stderr);
    return jsonOf<T>(result);
  }

  it('merges by the command and by its task', async () => {
    writeFileSync(join(folder, 'main.catalog.yaml'), CATALOG);
    await run(
      'query',
      `create schema sap; create table sap.t (id integer, ts timestamptz, op text, v json);
      insert into sap.t values (1, '2024-01-01', 'I', '1'), (2, '2024-01-01', 'I', 'null')`,
    );
    assert.deepEqual(changes(onlyObject(await run<RunReport>('merge'))), { inserted: 2 });
    const { rows } = await run<QueryReport>(
      'query',
      `insert into sap.t values (1, '2024-01-02', 'D', null);
      call sap.t_task(); select id, v, _deleted from sap.t_merge order by id`,
    );
    assert.deepEqual(rows, [
      ['1', '1', 't'],
      ['2', 'null', 'f'],
    ]);
  });
});
