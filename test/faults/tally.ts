import { describeFault } from './fault';
import type { Trial } from './harness';

function endOf({ outcome }: Trial): string | undefined {
  return outcome && (outcome.result.signal ? 'killed' : outcome.result.code === 0 ? 'succeeded' : 'failed');
}

function leftOf({ outcome }: Trial): string | undefined {
  return outcome && (new Set(outcome.states).size > 1 ? 'some of each' : `all as ${outcome.states[0]}`);
}

const ASPECTS: Record<string, (trial: Trial) => string | undefined> = {
  Work: ({ fault }) => fault.workload.name,
  Target: ({ fault }) => (fault.first ? 'empty' : 'in use'),
  Fault: ({ fault }) => (['kill', 'vanish'].includes(fault.kind) ? fault.kind : `${fault.kind} ${fault.side}`),
  'Fifth of the run': ({ fault }) => `no. ${Math.floor(fault.position * 5) + 1}`,
  Connection: ({ phase }) => phase,
  'The run': endOf,
  'It left': leftOf,
};

export function describeTrial(trial: Trial): string {
  const result = trial.finding ? `FINDING. ${trial.finding}` : `${endOf(trial)}, ${leftOf(trial)}`;
  return `${describeFault(trial.fault)}, ${trial.phase ?? 'before the fault'}: ${result}`;
}

/** How the faults were spread, a line for each aspect. */
export function tally(trials: Trial[]): string {
  const lines = Object.entries(ASPECTS).map(([title, valueOf]) => {
    const values = trials.flatMap((trial) => valueOf(trial) ?? []);
    const counts = [...new Set(values)].sort().map((value) => `${value}: ${values.filter((v) => v === value).length}`);
    return `${title.padEnd(18)}${counts.join(', ')}`;
  });
  const hits = trials.filter(({ phase }) => phase).length;
  const misses = trials.reduce((sum, trial) => sum + trial.misses, 0);
  const findings = trials.filter(({ finding }) => finding).length;
  return [
    ...lines,
    `Faults in a live run: ${hits}. Runs repeated after a miss: ${misses}. Findings: ${findings}.`,
  ].join('\n');
}
