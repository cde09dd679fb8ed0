import type { RunReport } from '../../../server/src/protocol/runs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { prepareScope } from '../jobs/prepare-scope';
import { showDifferences } from '../panels/differences';
import type { Services } from '../jobs/services';
import { announce } from './announce';
import { selectorsOf, type Subject } from '../common/subject';

export function verifySettled(services: Services, subject: Subject): Promise<RunReport> {
  return verify(services, subject, true);
}

export async function verify(services: Services, subject: Subject, settled?: boolean): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const catalog = await chooseCatalog(services.server, scope.folder);
  const selectors = selectorsOf(subject, catalog);
  const report = await services.jobs.run('Verifying', 'verify', { selectors, settled }, scope);
  await announce(services, scope.folder, report);
  showDifferences(scope.folder, report);
  return report;
}
