import { EventsLoads } from '../events-loads';
import type { Measurement, Scenario } from '../scenario';

/** A turn is a first load, a full load with nothing changed, and one after a tenth of the rows changed. */
function memory(name: string, description: string, scale: number, note?: string): Scenario {
  return {
    name,
    description: `a first load and two full loads, ${description}`,
    goals: { megabytes: 200 },
    runs: 1,

    async prepare(setting) {
      const loads = await EventsLoads.prepare({ ...setting, rows: Math.ceil(setting.rows * scale) }, note);
      const run = (): Promise<Measurement> =>
        loads.withEmptyTarget(async (target) => {
          const all = [await loads.load(target), await loads.load(target, '--full')];
          await loads.changeSource('update events set amount = amount + 1 where id % 10 = 0');
          all.push(await loads.load(target, '--full'));
          return {
            seconds: all.reduce((sum, { seconds }) => sum + seconds, 0),
            megabytes: Math.max(...all.map(({ megabytes }) => megabytes ?? NaN)),
          };
        });
      return { tidemark: { name: 'tidemark', run }, peer: loads.pipe };
    },
  };
}

export const memoryManyRows = memory('memory-rows', 'of ten times the rows', 10);

export const memoryLongValues = memory('memory-values', 'of values of 1 MB', 1 / 1000, 'repeat(md5(n::text), 32768)');
