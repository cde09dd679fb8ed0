import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createDrops } from '../file-loads';
import { runTidemark } from '../processes';
import type { Bench, Contender, Scenario } from '../scenario';

const ENTRY = 'events: { mergeStrategy: incremental, candidateKey: [id], options: { files: events_*.csv } }';
const [FEW, MANY] = [100, 1000];

export const newFile: Scenario = {
  name: 'new-file',
  description: 'an incremental load of one new file among 1,000, against one among 100',
  goals: { ratio: 1.5 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const rowsEach = Math.ceil(bench.rows / MANY);
    console.log(`  ${rowsEach.toLocaleString('en')} rows in each file`);
    return { tidemark: await among(bench, MANY, rowsEach), peer: await among(bench, FEW, rowsEach) };
  },
};

async function among(bench: Bench, count: number, rowsEach: number): Promise<Contender> {
  const folder = join(bench.folder, String(count));
  const drops = createDrops(folder, ENTRY);
  let files = 0;
  const deliver = (): void => {
    const lines = Array.from({ length: rowsEach }, (_, row) => {
      const id = files * rowsEach + row;
      return `${id},account${id % 50_000}@example.com,${id % 1000}.25,2024-01-${10 + (id % 19)}\n`;
    });
    const name = `events_${String(files++).padStart(5, '0')}.csv`;
    writeFileSync(join(drops, name), `id,email,amount,due\n${lines.join('')}`);
  };
  const target = await bench.server.createDatabase();
  const load: Contender['run'] = () => runTidemark({ ...bench, folder }, ['load'], { TARGET_URL: target.url });
  while (files < count) deliver();
  await load();
  await target.query('vacuum analyze');
  return {
    name: `among ${count}`,
    async run() {
      deliver();
      const measurement = await load();
      const [loaded] = await target.query('select count(*) from drops.events');
      assert.equal(Number(loaded?.[0]), files * rowsEach);
      return measurement;
    },
  };
}
