// npm run faults -- [--count N] [--seed N] [--from N] [--rows N]
import { Command, InvalidArgumentError } from 'commander';
import { Harness, ROWS, type Trial } from './harness';
import { describeTrial, tally } from './tally';

function parseWhole(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

async function faults({ count, seed, from, rows }: Record<'count' | 'seed' | 'from' | 'rows', number>): Promise<void> {
  const started = performance.now();
  const harness = await Harness.start(seed, rows);
  const trials: Trial[] = [];
  try {
    for (let number = from; number < from + count; number++) {
      const trial = await harness.try(number);
      trials.push(trial);
      console.log(describeTrial(trial));
      if (!trial.finding) continue;
      console.log(`  Replay: npm run faults -- --seed ${seed} --rows ${rows} --from ${number} --count 1`);
      process.exitCode = 1;
    }
  } finally {
    console.log(`\n${tally(trials)}\nSeed ${seed}, ${Math.round((performance.now() - started) / 1000)} s.`);
    await harness.remove();
  }
}

void new Command('npm run faults --')
  .description('Runs loads, merges and populations under faults, and checks what each leaves behind.')
  .option('--count <n>', 'how many faults', parseWhole, 100)
  .option('--seed <n>', 'decides the faults and the rows', parseWhole, 1)
  .option('--from <n>', 'the number of the first fault', parseWhole, 1)
  .option('--rows <n>', 'the rows that each table starts with', parseWhole, ROWS)
  .action(faults)
  .parseAsync();
