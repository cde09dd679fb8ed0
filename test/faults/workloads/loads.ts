import { OF_A_NETWORK, OF_A_SERVER } from '../fault';
import type { Entry } from '../history';
import { byId, lastByRef } from '../oracle';
import { embedded } from '../places/embedded';
import { bucket, folder, type Ending } from '../places/files';
import { mariadb } from '../places/mariadb';
import { postgres } from '../places/postgres';
import { sqlite } from '../places/sqlite';
import type { Workload } from '../workload';
import { objectsOf, tableUnit, type Loaded } from './loaded-table';

const keyed = (name: string, settings: Loaded['settings'], churn: Loaded['churn'] = ['update', 'delete']): Loaded => ({
  name,
  constraints: 'primary key (id)',
  key: 'id',
  churn,
  settings,
});

const filtered = (name: string, settings: Loaded['settings']): Loaded => ({
  ...keyed(name, { ...settings, where: "kind <> 'D'" }),
  kept: (rows) => rows.filter(({ kind }) => kind !== 'D'),
});

const latest = (name: string, settings: Loaded['settings']): Loaded => ({
  name,
  key: 'ref',
  churn: [],
  settings: { ...settings, watermark: 'id', candidateKey: 'ref' },
  kept: (rows: Entry[]) => lastByRef(rows, byId),
});

const mirror = filtered('mirror', {});
const keyless: Loaded = { name: 'keyless', churn: ['update', 'delete'], settings: {} };
export const stamped = keyed('stamped', { mergeStrategy: 'incremental', watermark: 'stamp' }, ['update']);
const pruned = keyed('pruned', { mergeStrategy: 'incremental', watermark: 'stamp', deletes: 'hard' });
const direct = keyed('direct', { mergeStrategy: 'direct', watermark: 'stamp' }, ['update']);
export const events: Loaded = { name: 'events', churn: [], settings: { mergeStrategy: 'append', watermark: 'stamp' } };
const deduped = latest('deduped', { mergeStrategy: 'fullDedupe' });
const newest = latest('newest', { mergeStrategy: 'incremental', lookback: 1 });
const history = keyed('history', { mergeStrategy: 'history' });
const stampedHistory = keyed('stamped_history', {
  ...pruned.settings,
  mergeStrategy: 'history',
  loadStrategy: 'incremental',
});

const LOGGED = [
  filtered('filtered', { loadStrategy: 'log' }),
  keyed('flagged', { loadStrategy: 'log', deletes: 'soft' }),
  keyed('history', { loadStrategy: 'log', mergeStrategy: 'history' }),
];

/** Each step replaces its file. A load that meets that may fail, but must not mix the two. */
const stock = keyed('stock', { candidateKey: 'id' });

/** Each step adds a file to each set. */
function filesOf(ending: Ending): Loaded[] {
  const set = (name: string) => ({ files: `${name}/*.${ending}` });
  return [
    { ...events, settings: { mergeStrategy: 'append', options: set('events') } },
    keyed('prices', { mergeStrategy: 'incremental', candidateKey: 'id', options: set('prices') }, ['update']),
  ];
}

function load(
  name: string,
  weight: number,
  source: Workload['source'],
  tables: Loaded[],
  more: Partial<Workload> = {},
) {
  return {
    name,
    weight,
    source,
    kinds: { source: OF_A_SERVER, target: OF_A_SERVER },
    command: ['load'],
    catalog: {
      sources: { shop: { connection: 'source', objects: objectsOf(tables, source === postgres ? 'live.' : '') } },
    },
    tables,
    units: tables.map(tableUnit),
    ...more,
  } satisfies Workload;
}

const LOCAL = { kinds: { target: OF_A_SERVER }, lagMs: 30 };

export const binaryLogLoads = load('mariadb-log', 7, mariadb, LOGGED);

export const loads: Workload[] = [
  load('postgres', 8, postgres, [mirror, keyless, stamped]),
  load('postgres-versions', 5, postgres, [events, deduped, newest]),
  // Enough rows to be compared as they pass, and for a COPY to take several packets.
  load('postgres-full', 3, postgres, [mirror], { command: ['load', '--full'], rows: 1200 }),
  load('postgres-log', 7, postgres, LOGGED, { setUp: ['log', 'setup', 'shop', '--yes'] }),
  load('history', 7, postgres, [history, stampedHistory]),
  load('mariadb', 7, mariadb, [mirror, pruned, events]),
  binaryLogLoads,
  load('sqlite', 5, sqlite, [mirror, direct], LOCAL),
  load('csv', 6, folder('csv'), filesOf('csv'), LOCAL),
  load('jsonl', 5, folder('jsonl.gz'), filesOf('jsonl.gz'), LOCAL),
  load('s3', 7, bucket('csv'), [...filesOf('csv'), stock], { kinds: { source: OF_A_NETWORK, target: OF_A_SERVER } }),
  load('embedded', 2, postgres, [history, events], {
    target: embedded,
    kinds: { source: ['kill', 'kill', 'kill', 'kill', 'terminate', 'cut', 'stall'] },
    lagMs: 300,
  }),
];
