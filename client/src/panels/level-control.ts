import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { JobScope } from '../../../server/src/protocol/jobs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { scopeOf } from '../catalogs/job-scope';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { showPanel, type Handlers, type Panel } from './panel';

const AUDIT_ENTRIES = 10_000;

export function showLevelControl(services: Services, folder: string): void {
  const title = `Level Control: ${basename(folder)}`;
  showPanel({ name: 'level-control', subject: [folder], title }, (panel) => serve(services, folder, panel));
}

function serve(services: Services, folder: string, panel: Panel<'level-control'>): Handlers<'level-control'> {
  const { server, jobs, environments } = services;
  panel.own(
    server.onDidChangeCatalogs(() => panel.tell('settingsChanged')),
    environments.onDidChange(() => panel.tell('changed')),
    jobs.onDidEndJob(
      (job) => job.folder === folder && ['level', 'load', 'publish'].includes(job.kind) && panel.tell('changed'),
    ),
  );
  return {
    settings: async () => (await chooseCatalog(server, folder)).levels,
    async audit() {
      const scope = await scopeOf(services, await chooseCatalog(server, folder));
      return jobs.run('Audit log', 'audit', { limit: AUDIT_ENTRIES }, scope, { quiet: true, signal: panel.closed });
    },
    async apply(request) {
      const scope = await prepareScope(services, folder);
      if (request.settings.lockToManaged === false && !(await confirmUnlock(services, scope))) return null;
      return jobs.run('Changing the level settings', 'levelSettings', request, scope);
    },
  };
}

async function confirmUnlock(
  { server }: Services,
  { folder, environment = DEFAULT_ENVIRONMENT }: JobScope,
): Promise<boolean> {
  const { target = 'built-in' } = await chooseCatalog(server, folder);
  const detail = [
    'This cannot be undone: the target records it, and refuses the lock from then on.',
    `Environment ${environment}, target ${target}.`,
  ].join('\n\n');
  const question = 'Unlock the levels registered and addressed?';
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Unlock')) !== undefined;
}
