import type { LoadRequest } from '../../../server/src/protocol/jobs';
import type { RunReport } from '../../../server/src/protocol/runs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { announceRun } from '../jobs/announce-run';
import { prepareScope } from '../jobs/prepare-scope';
import { rejectsAction } from '../panels/rejects';
import type { Services } from '../jobs/services';
import { remedyActions } from './remedy-actions';
import { selectorsOf, type Subject } from '../common/subject';

export type LoadOptions = Omit<LoadRequest, 'selectors'>;

export async function load(services: Services, subject: Subject, options: LoadOptions = {}): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const catalog = await chooseCatalog(services.server, scope.folder);
  const request = { ...options, selectors: selectorsOf(subject, catalog) };
  const report = await services.jobs.run(options.dryRun ? 'Dry run' : 'Loading', 'load', request, scope);
  // A button would start afresh, and so turn a dry run or other parameters into a different load.
  const remedies = Object.keys(options).length === 0 ? remedyActions(services, catalog, report) : {};
  announceRun(services.output, report, { ...rejectsAction(services, scope.folder, report), ...remedies });
  return report;
}
