import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { drawPlan, SERIES, type Plan } from './fault';
import { Lane, type Trial } from './lane';
import { Servers } from './places/servers';
import type { Workload } from './workload';

export const ROWS = 100;

export interface Options {
  seed: number;
  lanes: number;
  rows?: number;
}

/** Shares `count` plans out by weight, in series. Any part of the answer has about the mix of the whole. */
export function drawSeries(seed: number, workloads: Workload[], count: number, from = 1): Plan[][] {
  const shares = workloads.map((workload) => ({ workload, plans: [] as Plan[] }));
  const due = ({ workload, plans }: (typeof shares)[number]) => plans.length / workload.weight;
  const series: Plan[][] = [];
  for (let drawn = 0; drawn < count; drawn++) {
    const { workload, plans } = shares.reduce((a, b) => (due(b) < due(a) ? b : a));
    const plan = drawPlan(seed, workload, from + plans.length);
    if (plans.length === 0 || plan.number % SERIES === 1) series.push([plan]);
    else series.findLast(([first]) => first?.workload === workload)?.push(plan);
    plans.push(plan);
  }
  return series;
}

/** Puts the faults to the built command line. Each lane takes the next series, so that one's waits are another's turn. */
export async function putFaults(series: Plan[][], options: Options, tell: (trial: Trial) => void): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), 'tidemark-faults-'));
  const removeFolder = () => rmSync(root, { recursive: true, force: true });
  // Each server of each lane listens for the exit.
  process.setMaxListeners(0).once('exit', removeFolder);
  const common = { seed: options.seed, rows: options.rows ?? ROWS, root, servers: new Servers(), volumes: new Map() };
  const queue = series.values();
  await Promise.all(
    Array.from({ length: options.lanes }, async () => {
      const lane = new Lane(common);
      for (const plans of queue) for (const plan of plans) tell(await lane.try(plan, plan === plans.at(-1)));
      await lane.remove();
    }),
  );
  await common.servers.remove();
  process.off('exit', removeFolder);
  removeFolder();
}
