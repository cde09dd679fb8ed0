import * as vscode from 'vscode';
import type { LoadRequest } from '../../../server/src/protocol/jobs';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { selectorsOf, type Subject } from '../common/subject';
import { counted } from '../common/wording';
import { announceRun } from '../jobs/announce-run';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { rejectsAction } from '../panels/rejects';
import { remedyActions } from './remedy-actions';

export type LoadOptions = Omit<LoadRequest, 'selectors'>;

export async function load(services: Services, subject: Subject, options: LoadOptions = {}): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const catalog = await chooseCatalog(services.server, scope.folder);
  const request = { ...options, selectors: selectorsOf(subject, catalog) };
  const announce = (report: RunReport): RunReport => {
    // A button would start afresh, and so turn a dry run or other parameters into a different load.
    const remedies = Object.keys(options).length === 0 ? remedyActions(services, catalog, report) : {};
    announceRun(services.output, report, { ...rejectsAction(services, scope.folder, report), ...remedies });
    return report;
  };
  const report = await services.jobs.run(options.dryRun ? 'Dry run' : 'Loading', 'load', request, scope);
  const waiting = report.objects.filter(({ failure }) => failure?.code === 'unconfirmed');
  if (waiting.length === 0 || !(await confirmLosses(report, waiting))) return announce(report);
  const others = report.objects.filter((object) => !waiting.includes(object));
  if (others.some(({ status }) => status === 'failed')) announce({ ...report, objects: others });
  // Only the objects that the user was told of, so that no other loses rows.
  return announce(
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
