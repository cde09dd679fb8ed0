// npm run faults -- [--count N] [--seed N] [--lanes N] [--only WORKLOAD...] [--from N] [--rows N]
import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { Command, InvalidArgumentError, Option } from 'commander';
import { drawSeries, putFaults, ROWS } from './harness';
import type { Trial } from './lane';
import { describeTrial, tally } from './tally';
import { WORKLOADS } from './workloads/all';

type Options = Record<'count' | 'seed' | 'lanes' | 'from' | 'rows', number> & { only?: string[] };

function parseWhole(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

async function faults(options: Options): Promise<void> {
  const { count, seed, from, rows, only } = options;
  // The embedded databases are too small to gain from optimised WebAssembly, which doubles the time to read one.
  setFlagsFromString('--liftoff-only');
  const started = performance.now();
  const trials: Trial[] = [];
  const replay = ({ plan }: Trial) =>
    `Replay: npm run faults -- --seed ${seed} --rows ${rows} --only ${plan.workload.name} --from ${plan.number} --count 1`;
  // Also after Ctrl-C.
  process.once('exit', () => {
    console.log(`\n${tally(trials)}\nSeed ${seed}, ${Math.round((performance.now() - started) / 1000)} s.`);
    for (const trial of trials) if (trial.finding) console.log(`\n${trial.finding.split('\n')[0]}\n${replay(trial)}`);
  });
  const workloads = WORKLOADS.filter(({ name }) => only?.includes(name) ?? true);
  await putFaults(drawSeries(seed, workloads, count, from), options, (trial) => {
    console.log(`${trials.push(trial)}. ${describeTrial(trial)}${trial.finding ? `\n${replay(trial)}` : ''}`);
  });
  process.exit(trials.some(({ finding }) => finding) ? 1 : 0);
}

void new Command('npm run faults --')
  .description('Runs loads, merges, populations and batches under faults, and checks what each leaves behind.')
  .option('--count <n>', 'how many faults; some are followed by a second', parseWhole, 100)
  .option('--seed <n>', 'decides the faults and the rows', parseWhole, 1)
  .option('--lanes <n>', 'how many run side by side', parseWhole, availableParallelism() * 3)
  .addOption(new Option('--only <workload...>', 'leaves out the others').choices(WORKLOADS.map(({ name }) => name)))
  .option('--from <n>', "the number of each workload's first fault", parseWhole, 1)
  .option('--rows <n>', 'the rows that each table starts with', parseWhole, ROWS)
  .action(faults)
  .parseAsync();
