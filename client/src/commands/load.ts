import * as vscode from 'vscode';
import type { LoadRequest } from '../../../server/src/protocol/jobs';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { selectorsOf, type Subject } from '../common/subject';
import { counted } from '../common/wording';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { announce } from './announce';

export type LoadOptions = Omit<LoadRequest, 'selectors'>;

export async function load(services: Services, subject: Subject, options: LoadOptions = {}): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const catalog = await chooseCatalog(services.server, scope.folder);
  const request = { ...options, selectors: selectorsOf(subject, catalog) };
  const tell = (report: RunReport): Promise<RunReport> =>
    announce(services, scope.folder, report, { hadOptions: Object.keys(options).length > 0 });
  const report = await services.jobs.run(options.dryRun ? 'Dry run' : 'Loading', 'load', request, scope);
  const waiting = report.objects.filter(({ failure }) => failure?.code === 'unconfirmed');
  if (waiting.length === 0 || !(await confirmLosses(report, waiting))) return tell(report);
  const others = report.objects.filter((object) => !waiting.includes(object));
  if (others.some(({ status }) => status === 'failed')) await tell({ ...report, objects: others });
  // Only the objects that the user was told of, so that no other loses rows.
  return tell(
    await services.jobs.run(
      'Loading',
      'load',
      { ...request, selectors: waiting.map(({ name }) => name), yes: true },
      scope,
    ),
  );
}

async function confirmLosses({ environment, target }: RunReport, waiting: ObjectReport[]): Promise<boolean> {
  const detail = [...waiting.map(({ error }) => error), '', `Environment ${environment}, target ${target}.`].join('\n');
  const question = `Remove rows of ${counted(waiting.length, 'table')} that the source may no longer have?`;
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Remove and Load')) !== undefined;
}
