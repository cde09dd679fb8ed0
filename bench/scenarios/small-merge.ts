import type { Bench, Contender, Scenario } from '../scenario';
import { assertWaiting, callTask, createStaging, recordsSql, runMerge } from '../staging';

const WAITING = 1_000;
const FEW = 10_000;

/** Each merged staging row has its own key, so the merge table grows with staging. */
async function beside(bench: Bench, merged: number): Promise<Contender> {
  const target = await createStaging(bench);
  await target.query(recordsSql(merged, 2024, 'n', `'I'`));
  await runMerge(bench, target);
  await target.query('vacuum (freeze, analyze)');
  let year = 2024;
  return {
    name: merged.toLocaleString('en'),
    async run() {
      await target.query(recordsSql(WAITING, ++year, `${merged} + 1 - n`, `'U'`));
      await assertWaiting(target, WAITING);
      const measurement = await callTask(target);
      await assertWaiting(target, 0);
      return measurement;
    },
  };
}

export const smallMerge: Scenario = {
  name: 'small-merge',
  description: 'CALL with 1,000 waiting records, beside few merged staging rows and beside many',
  goals: { ratio: 1.5 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    return { peer: await beside(bench, FEW), tidemark: await beside(bench, bench.rows) };
  },
};
