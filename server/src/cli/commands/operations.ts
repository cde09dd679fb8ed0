import type { Command } from 'commander';
import { UsageFailure } from '../../protocol/failure';
import type { JobResults } from '../../protocol/jobs';
import type { State, StatusReport } from '../../protocol/operations';
import { printTable } from '../display/table';
import { counted, grouped, printableLine, shortTime } from '../display/text';
import { perform } from '../invocation/perform';
import type { Terminal } from '../invocation/terminal';

const STATES: State[] = ['ok', 'stale', 'failed', 'never'];
const LEFTOVERS_NAMED = 5;

export function addStatus(program: Command): void {
  program
    .command('status')
    .description('say whether everything is loaded and fresh')
    .argument('[selector...]', 'objects, replicated tables or batches; default: all')
    .action((selectors: string[], _options: object, command: Command) =>
      perform(command, {
        kind: 'status',
        request: { selectors },
        show: showStatus,
        failed: ({ objects }) => objects.some(({ state }) => state !== 'ok'),
      }),
    );
}

function showStatus({ objects, leftovers, environment, target }: StatusReport, { stdout }: Terminal): void {
  stdout.print(`Environment: ${environment}. Target: ${target}.\n`);
  // What is wrong comes last, where it stays on the screen.
  const lines = objects.toSorted((a, b) => Number(a.state !== 'ok') - Number(b.state !== 'ok'));
  printTable(
    stdout,
    [{ title: 'name' }, { title: 'state' }, { title: 'last success' }, { title: 'rows', alignRight: true }],
    lines.map(({ name, kind, state, lastSuccess, rows }) => [
      kind === 'batch' || kind === 'log' ? `${kind} ${name}` : name,
      state,
      lastSuccess ? shortTime(lastSuccess) : '',
      rows === null ? '' : grouped(rows),
    ]),
  );
  stdout.print();
  for (const { name, log } of lines) if (log) stdout.print(printableLine(`The log of ${name}: ${log.summary}.`));
  for (const { name, error } of lines)
    for (const line of error?.split('\n') ?? []) stdout.print(printableLine(`${name}: ${line}`));
  if (leftovers.length > 0) {
    const names = leftovers.slice(0, LEFTOVERS_NAMED).join(', ') + (leftovers.length > LEFTOVERS_NAMED ? ', ...' : '');
    stdout.print(
      printableLine(
        `The target has leftovers of ${counted(leftovers.length, 'object')} (${names}). "tidemark prune" lists them.`,
      ),
    );
  }
  const totals = STATES.map((state) => ({ state, count: objects.filter((line) => line.state === state).length }));
  stdout.print(`${totals.flatMap(({ state, count }) => (count > 0 ? `${grouped(count)} ${state}` : [])).join(', ')}.`);
}

export function addNotify(program: Command): void {
  program
    .command('notify')
    .description('try the notifications')
    .argument('[name...]', 'default: all under "notifications"')
    .option('--test', 'send each a test message')
    .action((names: string[], { test }: { test?: boolean }, command: Command) => {
      if (!test)
        throw new UsageFailure('Runs send their notifications by themselves. To send a test message, add --test.');
      return perform(command, {
        kind: 'notify',
        request: { names },
        show: showNotify,
        failed: ({ notifications }) => notifications.some(({ status }) => status === 'failed'),
      });
    });
}

function showNotify({ notifications }: JobResults['notify'], { stdout, stderr }: Terminal): void {
  for (const { name, status, error } of notifications) {
    if (error !== null) stderr.labelled('error', `${name}: ${error}`);
    else stdout.print(`${name}: ${status === 'skipped' ? 'turned off, since its address is empty' : 'delivered'}.`);
  }
}

export function addPrune(program: Command): void {
  program
    .command('prune')
    .description('list, or remove, what the target has of objects that left the catalog')
    .argument('[selector...]', "only these objects, which may be another catalog's")
    .option('--yes', 'remove it')
    .action((selectors: string[], { yes }: { yes?: boolean }, command: Command) =>
      perform(command, {
        kind: 'prune',
        request: { selectors, yes },
        show: showPrune,
        failed: ({ leftovers }) => leftovers.some(({ status }) => status === 'failed'),
      }),
    );
}

function showPrune({ leftovers, environment, target }: JobResults['prune'], { stdout, stderr }: Terminal): void {
  stdout.print(`Environment: ${environment}. Target: ${target}.`);
  for (const { name, removes, status, reason } of leftovers) {
    if (removes.length > 0)
      stdout.print(
        printableLine(`${name}: ${status === 'removed' ? 'removed' : 'would remove'} ${removes.join(', ')}.`),
      );
    if (reason !== null)
      stderr.labelled(status === 'failed' ? 'error' : 'warning', printableLine(`${name}: ${reason}`));
  }
  if (leftovers.length === 0) stdout.print('Nothing is left over.');
  if (leftovers.some(({ status }) => status === 'listed'))
    stdout.print('Nothing was removed. To remove it, add --yes.');
}
