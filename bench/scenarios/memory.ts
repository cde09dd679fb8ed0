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
          const [first, unchanged] = [await loads.load(target), await loads.load(target, '--full')];
          await loads.changeSource('update events set amount = amount + 1 where id % 10 = 0');
          const changed = await loads.load(target, '--full');
          const all = [first, unchanged, changed];
          return {
            seconds: all.reduce((sum, { seconds }) => sum + seconds, 0),
            megabytes: Math.max(...all.map(({ megabytes }) => megabytes ?? NaN)),
            parts: { 'first load': first.seconds, unchanged: unchanged.seconds, 'tenth changed': changed.seconds },
          };
        });
      return { tidemark: { name: 'tidemark', run }, peer: loads.pipe };
    },
  };
}

export const memoryManyRows = memory('memory-rows', 'of ten times the rows', 10);

export const memoryLongValues = memory('memory-values', 'of values of 1 MB', 1 / 1000, 'repeat(md5(n::text), 32768)');
