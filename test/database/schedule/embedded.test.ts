import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { schedule } from '../../../server/src/engine/orchestration/schedules/schedule';
import { startCli } from '../../support/cli';

const CATALOG = `replications:
  sap: { timestampField: ts, changeField: op, tables: { t: { candidateKey: [id] } } }`;

describe('the controller on an embedded target', () => {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-schedule-'));
  after(() => rmSync(folder, { recursive: true, force: true }));

  it('leaves the database to other processes while it sleeps', async () => {
    const query = async (sql: string) => {
      const { code, stdout, stderr } = await startCli(folder, ['query', sql], {}).done;
      assert.equal(code, 0, stderr);
      return stdout;
    };
    writeFileSync(join(folder, 'main.catalog.yaml'), CATALOG);
    await query(`create schema sap; create table sap.t as select 1 as id, 1 as ts, 'I' as op, 'merged' as v`);
    const stop = new AbortController();
    let seen = '';
    const sleep = async () => {
      seen = await query('select v from sap.t_merge');
      stop.abort();
    };
    await schedule({}, { folder, signal: stop.signal, emit: () => undefined }, { now: () => new Date(), sleep });
    assert.match(seen, /merged/);
  });
});
