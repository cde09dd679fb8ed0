import type { Point } from '../support/proxy';
import { Random } from './random';
import { COMMIT, type Volume } from './traffic';
import type { Side, Workload } from './workload';
import { loads } from './workloads/loads';
import { logLoads } from './workloads/log-loads';
import { merges } from './workloads/merges';
import { appends, overwrites } from './workloads/populations';

/** Loads have the most ways to go wrong, so they get two turns, one of them by the log. */
const TURNS = [loads, merges, overwrites, logLoads, appends];
/** As many as share no factor with the turns, so that every pair of the two comes up in each round. */
const KINDS = ['kill', 'terminate', 'cut', 'stall', 'outage', 'crash', 'vanish'] as const;

export const ROUND = TURNS.length * KINDS.length;

export interface Fault {
  number: number;
  workload: Workload;
  /** The run is the first on an empty target, so it also creates the tables and the state. */
  first: boolean;
  kind: (typeof KINDS)[number];
  /** Whose traffic sets the fault off, and who suffers it unless that is the process. */
  side: Side;
  /** Counting requests spreads faults over the statements, and counting bytes over the rows. */
  measure: keyof Volume;
  /** How far through the run, from 0 to 1. */
  position: number;
  /** The request still reaches the server. */
  delivered: boolean;
  /** For how long an outage stalls all connections. */
  outageMs: number;
  /** What a stall held back still arrives once the run has ended. */
  arrivesLate: boolean;
}

/** It depends on no other fault, so that it can be replayed alone. */
export function drawFault(seed: number, number: number): Fault {
  const random = new Random(seed, 'fault', number);
  const workload = TURNS[number % TURNS.length] ?? loads;
  return {
    number,
    workload,
    first: random.chance(0.2),
    kind: KINDS[number % KINDS.length] ?? 'kill',
    side: random.chance(0.4) ? workload.written : 'target',
    measure: random.pick(['request', 'request', 'byte', 'commit'] as const),
    position: random.fraction(),
    delivered: random.chance(0.6),
    outageMs: 200 + random.below(2500),
    arrivesLate: random.chance(0.5),
  };
}

/** `volume` is that of an undisturbed run. */
export function pointOf({ measure, position, delivered }: Fault, volume: Volume): Point {
  const share = (of: keyof Volume) => Math.floor(position * volume[of]);
  if (measure === 'byte') return { afterBytes: share('byte') };
  const request = { direction: 'toServer', delivered } as const;
  return measure === 'commit' && volume.commit > 0
    ? { ...request, seeing: COMMIT, skip: share('commit') }
    : { ...request, seeing: /./s, skip: share('request') };
}

export function describeFault({ number, workload, first, kind, side, measure, position }: Fault): string {
  const where = `${Math.floor(position * 100)}% of the ${side}'s ${measure}s`;
  return `#${number} ${first ? 'first ' : ''}${workload.name}, ${kind} at ${where}`;
}
