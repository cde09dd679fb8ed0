import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Leftover, State } from '../../../server/src/protocol/operations';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { answered } from '../common/ask';
import { notify } from '../common/notify';
import { selectorsOf, type Subject } from '../common/subject';
import { counted, listed, shortTime } from '../common/wording';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { readerOf, showTable } from '../panels/table';

const WORST_FIRST: State[] = ['failed', 'stale', 'never', 'ok'];

export async function showStatus(services: Services, subject: Subject): Promise<void> {
  const scope = await prepareScope(services, subject.folder);
  const selectors =
    subject.batch === undefined
      ? selectorsOf(subject, await chooseCatalog(services.server, scope.folder))
      : [subject.batch];
  const { objects, leftovers, environment, target } = await services.jobs.run(
    'Reading the status',
    'status',
    { selectors },
    scope,
  );
  const byState = WORST_FIRST.map((state) => ({ state, lines: objects.filter((line) => line.state === state) }));
  const totals = byState.flatMap(({ state, lines }) =>
    lines.length > 0 ? `${lines.length.toLocaleString('en')} ${state}` : [],
  );
  const rows = byState
    .flatMap(({ lines }) => lines)
    .map(({ name, kind, state, lastSuccess, rows: count, error, log }) => [
      kind === 'batch' || kind === 'log' ? `${kind} ${name}` : name,
      state,
      lastSuccess ? shortTime(lastSuccess) : '',
      count?.toLocaleString('en') ?? '',
      [error, log && `Log: ${log.summary}.`].filter(Boolean).join(' '),
    ]);
  const origin = `${totals.join(', ')}, as of ${shortTime(new Date().toISOString())}. Environment ${environment}, target ${target}`;
  showTable(
    `Status: ${basename(scope.folder)}`,
    ['status', scope.folder],
    readerOf(origin, ['Name', 'State', 'Last success', 'Rows', 'Why'], rows),
  );
  if (leftovers.length === 0) return;
  notify(
    'information',
    `The target has leftovers of ${counted(leftovers.length, 'object')} that left the catalog or changed their table.`,
    {
      'Prune...': () => vscode.commands.executeCommand('tidemark.prune', { folder: scope.folder }),
    },
  );
}

export async function testNotifications(services: Services, subject: Subject): Promise<void> {
  const scope = await prepareScope(services, subject.folder);
  const { notifications } = await services.jobs.run('Sending test messages', 'notify', { names: [] }, scope);
  const lines = notifications.map(
    ({ name, status, error }) => `${name}: ${error ?? (status === 'skipped' ? 'turned off.' : 'delivered.')}`,
  );
  notify(notifications.some(({ status }) => status === 'failed') ? 'error' : 'information', lines.join(' '));
}

/** Removes only the objects that the user has been shown. */
export async function prune(services: Services, subject: Subject): Promise<void> {
  const scope = await prepareScope(services, subject.folder);
  const { leftovers, environment, target } = await services.jobs.run(
    'Looking for leftovers',
    'prune',
    { selectors: [] },
    scope,
  );
  const due = leftovers.filter(({ status }) => status === 'listed');
  if (due.length === 0)
    return notify(
      leftovers.length > 0 ? 'warning' : 'information',
      reasonsOf(leftovers).join(' ') || 'Nothing is left over.',
    );
  const detail = [
    ...listed(
      due.map(({ name, removes }) => `${name}: ${removes.join(', ')}`),
      'object',
    ),
    ...listed(reasonsOf(leftovers), 'note'),
    '',
    `This cannot be undone. Environment ${environment}, target ${target}.`,
  ].join('\n');
  await answered(
    vscode.window.showWarningMessage(
      `Remove the leftovers of ${counted(due.length, 'object')}?`,
      { modal: true, detail },
      'Remove',
    ),
  );
  const done = await services.jobs.run(
    'Pruning',
    'prune',
    { selectors: due.map(({ name }) => name), yes: true },
    scope,
  );
  const removed = done.leftovers.filter(({ status }) => status === 'removed');
  notify(
    removed.length < due.length ? 'warning' : 'information',
    [`Removed the leftovers of ${counted(removed.length, 'object')}.`, ...reasonsOf(done.leftovers)].join(' '),
  );
}

function reasonsOf(leftovers: Leftover[]): string[] {
  return leftovers.flatMap(({ name, reason }) => (reason === null ? [] : `${name}: ${reason}`));
}
