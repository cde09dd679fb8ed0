// npm run model -- [--histories N] [--seed N] [--from N] [--sources KIND...] [--checkout FOLDER] [--plain] [--log] [--no-shrink]
import { Command, InvalidArgumentError, Option } from 'commander';
import { SOURCE_KINDS } from './history';
import { newTally, search, type Search } from './search';
import { Stage } from './stage';

function parseWhole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

async function model({ checkout, ...options }: Required<Search> & { checkout?: string }): Promise<void> {
  const started = performance.now();
  const stage = await Stage.start(checkout);
  const tally = newTally();
  const end = options.from + options.histories;
  let failures = 0;
  try {
    for (let from = options.from; from < end;) {
      const finding = await search(stage, { ...options, from, histories: end - from }, tally);
      if (!finding) break;
      console.log(`History ${finding.number} failed. ${finding.text}\n`);
      failures++;
      process.exitCode = 1;
      from = finding.number + 1;
    }
  } finally {
    await stage.remove();
  }
  const seconds = Math.round((performance.now() - started) / 1000);
  console.log(
    `Seed ${options.seed}: ${failures} of ${options.histories} histories failed, in ${seconds} s. ` +
      `${tally.succeeded} loads were right, ${tally.logged} of them by the log, and ${tally.refused} failed as the docs say.`,
  );
}

void new Command('npm run model --')
  .description("Plays random histories of a source's table, and checks every load against what the docs promise.")
  .option('--histories <n>', 'how many', parseWhole, 100)
  .option('--seed <n>', 'decides the histories', parseWhole, 1)
  .option('--from <n>', 'the number of the first history', parseWhole, 0)
  .addOption(new Option('--sources <kind...>', 'the kinds of source').choices(SOURCE_KINDS).default(SOURCE_KINDS))
  .option('--checkout <folder>', 'test the engine of another checkout, which must be built')
  .option('--plain', 'leave out "deletes" and "history", for a checkout that has neither')
  .option('--log', 'load by the log; give --sources that have one')
  .option('--no-shrink', 'show a history that fails as it was drawn')
  .action(model)
  .parseAsync();
