import type { Point } from '../support/proxy';
import { Random } from './random';
import { COMMIT, type Volume } from './traffic';
import type { Workload } from './workload';

export type Side = 'source' | 'target' | 'temporal';
export type Kind = 'kill' | 'vanish' | 'terminate' | 'cut' | 'stall' | 'outage' | 'crash';

export const OF_A_NETWORK: Kind[] = ['kill', 'vanish', 'cut', 'cut', 'stall', 'outage'];
/** A crash costs the most, so it comes half as often as the others. */
export const OF_A_SERVER: Kind[] = [...OF_A_NETWORK, 'kill', 'terminate', 'terminate', 'cut', 'stall', 'crash'];

/** So many plans in a row share their databases, so that later runs meet what earlier ones left. */
export const SERIES = 10;

export interface Fault {
  kind: Kind;
  /** Whose traffic sets the fault off, and who suffers it unless that is the process. */
  side: Side;
  /** Counting requests spreads faults over the statements, and counting bytes over the rows. */
  measure: keyof Volume;
  /** How far through the run, from 0 to 1. */
  position: number;
  /** The request still reaches the server. */
  delivered: boolean;
  /** How long after its point a kill comes. */
  lagMs: number;
  /** For how long an outage stalls all connections. */
  outageMs: number;
  /** What a stall held back still arrives once the run has ended. */
  arrivesLate: boolean;
}

/** A fault, and perhaps a second one during the recovery from it. */
export interface Plan {
  workload: Workload;
  /** Counted from 1 for each workload. */
  number: number;
  /** The run is the first on an empty target, so it also creates the tables and the state. */
  empty: boolean;
  fault: Fault;
  second?: Fault & { during: 'the retry' | 'the next run' };
}

export const kills = ({ kind }: Fault): boolean => kind === 'kill' || kind === 'vanish';

/** Only a time-out tells of it. */
export const isSilent = ({ kind }: Fault): boolean => kind === 'stall' || kind === 'outage' || kind === 'vanish';

function drawFault(random: Random, workload: Workload, given: Partial<Fault>): Fault {
  const side = given.side ?? random.pick(Object.keys(workload.kinds) as Side[]);
  return {
    side,
    kind: random.pick(workload.kinds[side] ?? []),
    measure: random.pick(['request', 'request', 'byte', 'commit'] as const),
    position: random.fraction(),
    delivered: random.chance(0.6),
    lagMs: random.below(workload.lagMs ?? 0),
    outageMs: 200 + random.below(2500),
    arrivesLate: random.chance(0.5),
    ...given,
  };
}

/** It depends on no other plan, so that it can be replayed alone. What is `given` is not left to chance. */
export function drawPlan(
  seed: number,
  workload: Workload,
  number: number,
  given: { fault?: Partial<Fault>; second?: Partial<Fault> } = {},
): Plan {
  const random = new Random(seed, workload.name, number);
  const fault = drawFault(random, workload, given.fault ?? {});
  const plan = { workload, number, empty: number % SERIES === 1, fault };
  if (given.fault ? !given.second : random.chance(0.6)) return plan;
  const reconnects = !kills(fault) && fault.kind !== 'outage';
  const second = reconnects
    ? { ...drawFault(random, workload, { side: fault.side, ...given.second }), during: 'the retry' as const }
    : { ...drawFault(random, workload, given.second ?? {}), during: 'the next run' as const };
  return { ...plan, second };
}

/** `volume` is how much traffic there is to fall in. */
export function pointOf({ measure, position, delivered }: Fault, volume: Volume): Point {
  const share = (of: keyof Volume) => Math.floor(position * volume[of]);
  if (measure === 'byte') return { afterBytes: share('byte') };
  const request = { direction: 'toServer', delivered } as const;
  return measure === 'commit' && volume.commit >= 1
    ? { ...request, seeing: COMMIT, skip: share('commit') }
    : { ...request, seeing: /./s, skip: share('request') };
}

function describeFault({ kind, side, measure, position }: Fault): string {
  return `${kind} at ${Math.floor(position * 100)}% of the ${side}'s ${measure}s`;
}

export function describePlan({ workload, number, empty, fault, second }: Plan): string {
  const then = second ? `, then in ${second.during} ${describeFault(second)}` : '';
  return `${workload.name} #${number}${empty ? ', first run' : ''}: ${describeFault(fault)}${then}`;
}
