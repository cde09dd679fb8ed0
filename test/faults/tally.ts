import { describePlan, kills, type Fault } from './fault';
import type { Trial } from './lane';
import { errorsOf, type Outcome } from './stage';

function endOf({ result }: Outcome): string {
  return result.signal ? 'killed' : result.code === 0 ? 'succeeded' : 'failed';
}

/** A run may fail if it leaves all in order, but it should have had a reason. */
function whyOf({ result }: Outcome): string {
  const retries = result.stderr.split('trying again').length - 1;
  return result.code ? ` after ${retries} retries (${errorsOf(result).slice(0, 300)})` : '';
}

function leftOf({ states }: Outcome): string {
  return new Set(states).size > 1 ? 'some of each' : `all as ${states[0]}`;
}

const kindOf = (fault: Fault) => (kills(fault) ? fault.kind : `${fault.kind} ${fault.side}`);

const ASPECTS: Record<string, (trial: Trial) => string[]> = {
  Fault: ({ hits }) => hits.map(({ fault }) => kindOf(fault)),
  'Second faults': ({ hits, plan }) => hits.slice(1).map(() => `in ${plan.second?.during}`),
  Target: ({ hits, plan }) => hits.slice(0, 1).map(() => (plan.empty ? 'empty' : 'in use')),
  'Fifth of the run': ({ hits }) => hits.slice(0, 1).map(({ fault }) => `no. ${Math.floor(fault.position * 5) + 1}`),
  Connection: ({ hits }) => hits.map(({ phase }) => phase),
  'The run': ({ outcomes }) => outcomes.map(endOf),
  'It left': ({ outcomes }) => outcomes.map(leftOf),
};

export function describeTrial({ plan, hits, outcomes, finding, seconds }: Trial): string {
  const ends = outcomes.map((it) => `${endOf(it)}${whyOf(it)}, ${leftOf(it)}`);
  const fell = hits.map(({ phase }) => phase).join(' and ') || 'nothing hit';
  return `${describePlan(plan)}; ${fell}; ${finding ? `FINDING. ${finding}` : ends.join('; ')} [${seconds.toFixed(1)} s]`;
}

const distinct = (values: string[]) => [...new Set(values)].sort();

/** The faults that hit each workload, by kind. */
function table(trials: Trial[]): string[] {
  const kinds = distinct(trials.flatMap(({ hits }) => hits.map(({ fault }) => fault.kind)));
  const line = (title: string, cells: (string | number)[]) =>
    title.padEnd(20) + cells.map((cell) => String(cell).padStart(10)).join('');
  const row = (title: string, some: Trial[]) => {
    const hits = some.flatMap((trial) => trial.hits);
    const byKind = kinds.map((kind) => hits.filter(({ fault }) => fault.kind === kind).length);
    const seconds = some.filter((trial) => trial.hits.length > 1).length;
    return line(title, [...byKind, hits.length, seconds, some.filter(({ finding }) => finding).length]);
  };
  const nameOf = ({ plan }: Trial) => plan.workload.name;
  return [
    line('', [...kinds, 'faults', 'second', 'findings']),
    ...distinct(trials.map(nameOf)).map((name) =>
      row(
        name,
        trials.filter((trial) => nameOf(trial) === name),
      ),
    ),
    row('all', trials),
  ];
}

/** How the faults were spread. Only those that hit a live run count. */
export function tally(trials: Trial[]): string {
  const lines = Object.entries(ASPECTS).map(([title, valuesOf]) => {
    const values = trials.flatMap(valuesOf);
    const counts = distinct(values).map((value) => `${value}: ${values.filter((it) => it === value).length}`);
    return `${title.padEnd(20)}${counts.join(', ')}`;
  });
  const misses = trials.reduce((sum, trial) => sum + trial.misses, 0);
  return [...table(trials), '', ...lines, `Runs that their fault missed: ${misses}.`].join('\n');
}
