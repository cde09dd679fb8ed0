import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createBatch } from '../../../server/src/engine/orchestration/batches/create-batch';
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

  const withSteps = (steps: string) =>
    `${TEXT}  dev: { schemas: { d: { shop: [orders] } } }\nbatches:\n  b:\n    steps:${steps}`;
  async function changed(steps: string, request: object) {
    writeFileSync(join(folder, MAIN), withSteps(steps));
    await create({ batch: 'b', step: { workspace: 'qa', parameters: { id: '7' } }, ...request });
    return written().slice(withSteps('').length);
  }

  it('starts the batch, and then updates its step', async () => {
    assert.deepEqual(await create({ batch: 'b', step: { workspace: 'qa' } }), { batch: 'b', file: MAIN });
    await create({ batch: 'b', step: { workspace: 'qa' }, schedule: '0 2 * * *' });
    await create({ batch: 'b', step: { workspace: 'qa', parameters: { id: '7' } } });
    const steps = '      - { populate: qa, parameters: { id: 7 } }\n';
    assert.equal(written(), `${TEXT}batches:\n  b:\n    steps:\n${steps}    schedule: 0 2 * * *\n`);
  });

  it('leaves the other steps, and all comments, as they are written', async () => {
    const own = '{ populate: qa, parameters: { id: 7 } }';
    assert.equal(await changed('\n      - populate: dev\n', {}), `\n      - populate: dev\n      - ${own}\n`);
    assert.equal(await changed(' [{ populate: qa }, { load: shop }]\n', {}), ` [${own}, { load: shop }]\n`);
    assert.equal(
      await changed('\n      - populate: qa # first\n        yes: true # last\n      - load: shop # other\n', {}),
      `\n      # first\n      - ${own} # last\n      - load: shop # other\n`,
    );
  });

  it("replaces the step's options, or keeps those that the form has no say in", async () => {
    const old = '\n      - { populate: qa, globalFilter: id < 9, parameters: { a: 1 }, continueOnError: true }\n';
    assert.equal(await changed(old, {}), '\n      - { populate: qa, parameters: { id: 7 }, continueOnError: true }\n');
    assert.equal(await changed(old, { keepOptions: true }), old.replace('a: 1', 'a: 1, id: 7'));
  });

  it('does not guess which of two steps is meant', async () => {
    await assert.rejects(changed(' [{ populate: qa }, { populate: qa, yes: true }]\n', {}), /qa in 2 steps/);
  });

  it('writes nothing that would not run as asked', async () => {
    const step = { workspace: 'qa' };
    await assert.rejects(create({ batch: 'b', step: { workspace: 'x' } }), /no workspace "x"/);
    await assert.rejects(create({ batch: 'b', step, schedule: 'nightly' }), /cron/);
    await assert.rejects(
      create({ batch: 'b', step: { ...step, globalFilter: ['id = 1; select 2'] } }),
      /not-a-condition/,
    );
    assert.equal(written(), TEXT);
    await create({ batch: 'b', step: { ...step, structureOnly: true } });
    assert.match(written(), /structureOnly: true/);
  });
});
