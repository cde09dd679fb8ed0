import { EventsLoads } from '../events-loads';
import type { Contender, Scenario } from '../scenario';

const MEGABYTES = 150;

/** Each is a statement for a turn, which counts from 0. The rows are spread, so nearly every page has one. */
const CHANGED = (turn: number): string => `update events set amount = amount + 1 where id % 100 = ${turn}`;
const DELETED = (turn: number): string => `delete from events where id % 100 = ${turn}`;

function mirror(name: string, what: string, ratio: number, change?: (turn: number) => string, entry = '{}'): Scenario {
  return {
    name,
    description: what,
    goals: { ratio, megabytes: MEGABYTES },

    async prepare(setting) {
      const loads = await EventsLoads.prepare(setting);
      loads.useEntry(entry);
      const target = await loads.loadedTarget();
      let turns = 0;
      const run: Contender['run'] = async () => {
        if (change) await loads.changeSource(change(turns++));
        return loads.load(target);
      };
      return { tidemark: { name: 'tidemark', run }, peer: loads.pipe };
    },
  };
}

export const mirrorUnchanged = mirror('mirror-unchanged', 'the default load, with nothing changed', 0.25);
export const mirrorChanged = mirror('mirror-changed', 'the default load, with 1% of the rows changed', 0.45, CHANGED);
export const mirrorDeleted = mirror('mirror-deleted', 'the default load, with 1% of the rows deleted', 0.7, DELETED);
export const incrementalDeletes = mirror(
  'incremental-deletes',
  'an incremental load with "deletes: hard", with 1% of the rows deleted',
  0.7,
  DELETED,
  '{ mergeStrategy: incremental, watermark: updated_at, deletes: hard }',
);

export const history: Scenario = {
  name: 'history',
  description: 'a history and the default load, each with 1% of the rows changed',
  goals: { ratio: 1.5, megabytes: MEGABYTES },

  async prepare(setting) {
    const loads = await EventsLoads.prepare(setting);
    const plain = await loads.useEntry('{}').loadedTarget();
    const asHistory = (): EventsLoads => loads.useEntry('{ mergeStrategy: history }', 'app.events_current');
    const versioned = await asHistory().loadedTarget();
    let turns = 0;
    // The peer has the first turn.
    const full: Contender['run'] = async () => {
      await loads.changeSource(CHANGED(turns++));
      return loads.useEntry('{}').load(plain);
    };
    return { peer: { name: 'full', run: full }, tidemark: { name: 'history', run: () => asHistory().load(versioned) } };
  },
};
