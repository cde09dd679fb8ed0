import type { Command } from 'commander';
import { showObjects, showSuggestions } from '../display/advice';
import { perform } from '../invocation/perform';

const SELECTORS = 'sources or objects, such as shop or shop.orders (default: all)';

export function addObjects(program: Command): void {
  program
    .command('objects')
    .description('list what the sources have, with the effective settings')
    .argument('[selector...]', SELECTORS)
    .action((selectors: string[], _options: object, command: Command) =>
      perform(command, {
        kind: 'objects',
        request: { selectors },
        show: showObjects,
        failed: ({ errors }) => errors.length > 0,
      }),
    );
}

export function addSuggest(program: Command): void {
  program
    .command('suggest')
    .description('propose strategy, key and watermark from evidence in the source')
    .argument('[selector...]', SELECTORS)
    .option('--write', 'put the advice into the catalog')
    .action((selectors: string[], { write }: { write?: boolean }, command: Command) =>
      perform(command, {
        kind: 'suggest',
        request: { selectors, write },
        show: showSuggestions,
        failed: ({ objects, errors }) => errors.length > 0 || objects.some(({ error }) => error !== undefined),
      }),
    );
}
