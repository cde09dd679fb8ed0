import * as vscode from 'vscode';
import type { RunReport } from '../../../server/src/protocol/runs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { requireTrust } from '../engine/trust';
import { notify } from '../common/notify';
import type { Services } from '../jobs/services';
import { counted, listed } from '../common/wording';
import { answered } from '../common/ask';
import { load } from './load';
import type { Subject } from '../common/subject';

/** Loads only the objects whose fields the user has been told of, so that nothing else can lose a column. */
export async function purgeDisabled(services: Services, subject: Subject): Promise<RunReport | undefined> {
  requireTrust();
  const { folder, target = 'built-in' } = await chooseCatalog(services.server, subject.folder);
  const isMeant = (source: string, object: string): boolean =>
    subject.parts.length === 0 || subject.parts.some((it) => it.source === source && (it.object ?? object) === object);
  const disabled = await services.server.request('tidemark/disabledFields', { folder });
  const parts = disabled.filter(({ source, object }) => isMeant(source, object));
  if (parts.length === 0) {
    notify('information', 'There is nothing to purge: no enabled object here has a disabled field.');
    return undefined;
  }

  const names = parts.map(({ object, field }) => `${object}: ${field}`);
  const detail = [
    ...listed(names, 'field'),
    '',
    'Their objects are loaded, and these columns are dropped with all their values. This cannot be undone.',
    `Environment ${services.environments.chosen(folder) ?? DEFAULT_ENVIRONMENT}, target ${target}.`,
  ].join('\n');
  const question = `Drop ${counted(names.length, 'disabled field')} from the target?`;
  await answered(vscode.window.showWarningMessage(question, { modal: true, detail }, 'Purge'));
  return load(services, { folder, parts }, { purgeDisabled: true, yes: true });
}
