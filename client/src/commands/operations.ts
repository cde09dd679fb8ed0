import * as vscode from 'vscode';
import type { Leftover } from '../../../server/src/protocol/operations';
import { lineKey } from '../../../server/src/protocol/overview';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { answered } from '../common/ask';
import { notify } from '../common/notify';
import { objectsOf, type Subject } from '../common/subject';
import { counted, listed } from '../common/wording';
import { requireTrust } from '../engine/trust';
import type { Overviews } from '../jobs/overviews';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { showOverview } from '../panels/overview';

/** Opened on an object or a batch, the page turns to its row. */
export async function openOverview(services: Services, subject: Subject, overviews: Overviews): Promise<void> {
  requireTrust();
  const { folder } = await chooseCatalog(services.server, subject.folder);
  const name = subject.batch ?? objectsOf(subject)[0]?.object;
  const kind = subject.batch === undefined ? 'object' : 'batch';
  showOverview(services, overviews, folder, name === undefined ? undefined : lineKey({ kind, name }));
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
