import type { Kind } from '../fault';
import { postgres } from '../places/postgres';
import { temporal } from '../places/temporal';
import type { Workload } from '../workload';
import { objectsOf, tableUnit } from './loaded-table';
import { events, stamped } from './loads';
import { schemaUnit } from './populations';

const LOADED = [stamped, events];
/** It is the worker that is killed. */
const OF_A_WORKER: Kind[] = ['kill', 'vanish', 'terminate', 'cut', 'cut', 'stall'];

/** A load, and a population that nothing but Tidemark stops from being appended twice. */
export const batches: Workload = {
  name: 'temporal',
  weight: 2,
  source: postgres,
  executor: temporal,
  kinds: { source: OF_A_WORKER, target: OF_A_WORKER, temporal: ['kill', 'cut', 'cut', 'outage'] },
  command: ['batch', 'run', 'nightly'],
  catalog: {
    settings: { temporal: { address: '${TEMPORAL}', taskQueue: '${QUEUE}' } },
    sources: {
      shop: { connection: 'source', objects: objectsOf(LOADED, 'live.') },
      web: { connection: 'source', objects: { 'live.visits': { enabled: true } } },
    },
    workspaces: { qa: { writeMode: 'append', schemas: { qa_web: { web: ['visits'] } } } },
    batches: { nightly: { steps: [{ load: 'shop' }, { populate: 'qa' }] } },
  },
  tables: [...LOADED, { name: 'visits', churn: ['update', 'delete'] }],
  units: [...LOADED.map(tableUnit), schemaUnit({ name: 'qa_web', tables: ['visits'], keys: 0 }, true)],
};
