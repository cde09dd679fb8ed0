import { EventsLoads } from '../events-loads';
import type { Scenario } from '../scenario';

function first(name: string, scale: number, ratio: number): Scenario {
  return {
    name,
    description: 'one table from PostgreSQL into an empty PostgreSQL database, with no metadata yet',
    goals: { ratio, megabytes: 200 },

    async prepare(setting) {
      const loads = await EventsLoads.prepare({ ...setting, rows: setting.rows * scale });
      const rival = scale === 1 ? loads.pgcopydb : undefined;
      return {
        tidemark: { name: 'tidemark', run: () => loads.firstLoad() },
        peer: loads.pipe,
        floor: loads.nodePipe,
        rival,
      };
    },
  };
}

export const firstLoad = first('first-load', 1, 1.15);
export const firstLoadLarge = { ...first('first-load-large', 5, 1.05), runs: 3 };
