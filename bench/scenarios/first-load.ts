import { EventsLoads } from '../events-loads';
import type { Scenario } from '../scenario';

export const firstLoad: Scenario = {
  name: 'first-load',
  description: 'one table from PostgreSQL into an empty PostgreSQL database',
  goals: { ratio: 1.25, megabytes: 200 },

  async prepare(setting) {
    const loads = await EventsLoads.prepare(setting);
    return {
      tidemark: { name: 'tidemark', run: () => loads.withEmptyTarget((target) => loads.load(target)) },
      peer: loads.pipe,
    };
  },
};
