import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createBatch } from '../../../server/src/engine/batch/create-batch';
import { MAIN } from '../../support/lsp-marked';
import { entries } from '../../support/marked-catalog';

const TEXT = `${entries('orders:')}workspaces:\n  qa: { schemas: { s: { shop: [orders] } } } # kept\n`;

describe('creating a batch', () => {
  let folder: string;
  const create = (request) => createBatch(request, { folder, signal: new AbortController().signal, emit() {} });
  const written = () => readFileSync(join(folder, MAIN), 'utf8');

  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'tidemark-batch-'));
    writeFileSync(join(folder, MAIN), TEXT);
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  it('starts the batch, and then adds to it', async () => {
    assert.deepEqual(await create({ batch: 'b', step: { workspace: 'qa' } }), { batch: 'b', file: MAIN });
    await create({ batch: 'b', step: { workspace: 'qa', parameters: { id: '7' } } });
    const steps = '      - { populate: qa }\n      - { populate: qa, parameters: { id: 7 } }\n';
    assert.equal(written(), `${TEXT}batches:\n  b:\n    steps:\n${steps}`);
  });

  it('writes nothing that would not run as asked', async () => {
    const step = { workspace: 'qa' };
    await assert.rejects(create({ batch: 'b', step: { workspace: 'x' } }), /no workspace "x"/);
    await assert.rejects(create({ batch: 'b', step, schedule: 'nightly' }), /cron/);
    await assert.rejects(
      create({ batch: 'b', step: { ...step, globalFilter: ['id = 1; select 2'] } }),
      /not-a-condition/,
    );
    await assert.rejects(create({ batch: 'b', step: { ...step, structureOnly: true } }), /--structure-only/);
    assert.equal(written(), TEXT);
  });
});
