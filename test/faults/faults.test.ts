import { drawPlan, type Kind, type Side } from './fault';
import { itSurvives } from './survives';
import { WORKLOADS } from './workloads/all';

/** Between them, each kind of fault on each side, and both kinds of second fault. */
const FAULTS: Record<string, [Kind, Side, second?: Kind]> = {
  temporal: ['kill', 'target'],
  embedded: ['kill', 'source'],
  postgres: ['crash', 'target', 'cut'],
  'postgres-versions': ['vanish', 'target'],
  'postgres-full': ['stall', 'source'],
  'postgres-log': ['crash', 'source'],
  history: ['kill', 'target', 'terminate'],
  mariadb: ['terminate', 'source', 'cut'],
  'mariadb-log': ['cut', 'source'],
  sqlite: ['kill', 'target'],
  csv: ['terminate', 'target', 'kill'],
  jsonl: ['outage', 'target'],
  s3: ['cut', 'source', 'cut'],
  merge: ['stall', 'target'],
  'populate-overwrite': ['outage', 'source'],
  'populate-append': ['cut', 'target', 'cut'],
  subset: ['terminate', 'source'],
};

describe('under a fault, the target is as before or as after, and the next run is right', () => {
  const series = WORKLOADS.map((workload) => {
    const [kind, side, second] = FAULTS[workload.name] ?? ['kill', 'target'];
    // The answer to a commit is the worst one to lose.
    const point = workload.name === 'populate-append' && ({ measure: 'commit', delivered: true } as const);
    return [drawPlan(1, workload, 2, { fault: { kind, side, ...point }, second: second && { kind: second } })];
  });
  itSurvives(series, { seed: 1, lanes: 4 });
});
