import type { RunReport } from '../../../server/src/protocol/runs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { announceRun } from '../jobs/announce-run';
import { prepareScope } from '../jobs/prepare-scope';
import { showDifferences } from '../panels/differences';
import type { Services } from '../jobs/services';
import { remedyActions } from './remedy-actions';
import { selectorsOf, type Subject } from '../common/subject';

export function verifySettled(services: Services, subject: Subject): Promise<RunReport> {
  return verify(services, subject, true);
}

export async function verify(services: Services, subject: Subject, settled?: boolean): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const catalog = await chooseCatalog(services.server, scope.folder);
  const selectors = selectorsOf(subject, catalog);
  const report = await services.jobs.run('Verifying', 'verify', { selectors, settled }, scope);
  announceRun(services.output, report, remedyActions(services, catalog, report));
  showDifferences(scope.folder, report);
  return report;
}
