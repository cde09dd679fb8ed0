import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { JobResults } from '../protocol/jobs';
import { stderr, stdout } from './display/output';
import { counted, printableLine } from './display/text';
import { perform } from './perform';

export function addPublish(program: Command): void {
  program
    .command('publish')
    .description("write an object's rows to a CSV or JSON Lines file")
    .argument('<object>', 'shop.orders or shop.public.orders')
    .requiredOption('--to <file>', 'the file to write, ending in .csv, .jsonl or .ndjson')
    .option('--where <sql>', 'only the rows that meet this PostgreSQL condition')
    .option('--raw', 'leave CSV text as it is, even where a spreadsheet would run it as a formula')
    .action((object: string, { to, where, raw }: { to: string; where?: string; raw?: boolean }, command: Command) =>
      perform(command, { kind: 'publish', request: { object, to: resolve(to), where, raw }, show }),
    );
}

function show({ name, file, rows, warnings }: JobResults['publish']): void {
  for (const warning of warnings) stderr.labelled('warning', printableLine(`${name}: ${warning}`));
  stdout.print(printableLine(`Published ${counted(rows, 'row')} of ${name} to ${file}.`));
}
