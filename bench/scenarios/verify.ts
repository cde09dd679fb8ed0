import assert from 'node:assert/strict';
import { EventsLoads } from '../events-loads';
import type { Scenario } from '../scenario';

export const verify: Scenario = {
  name: 'verify',
  description: 'a verification of five times the rows, which agree',
  goals: { ratio: 0.9, megabytes: 200 },
  runs: 3,

  async prepare(setting) {
    const rows = setting.rows * 5;
    const loads = await EventsLoads.prepare({ ...setting, rows });
    const target = await loads.loadedTarget();
    const id = Math.ceil(rows * 0.9);
    const addCents = (cents: number): Promise<unknown> =>
      target.query(`update app.events set amount = amount + ${cents} / 100.0 where id = ${id}`);
    await addCents(1);
    await assert.rejects(loads.verify(target), new RegExp(`1 row is different: \\(id\\) = \\(${id}\\) in "amount"`));
    await addCents(-1);
    return { tidemark: { name: 'tidemark', run: () => loads.verify(target) }, peer: loads.pipe };
  },
};
