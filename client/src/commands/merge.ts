import type { RunReport } from '../../../server/src/protocol/jobs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { announceRun } from '../jobs/announce-run';
import { prepareScope } from '../jobs/prepare-scope';
import { rejectsAction } from '../panels/rejects';
import { requireReplications, selectorOf } from '../replications/choose-replication';
import type { Services } from '../services';
import type { Subject } from './subject';

export async function merge(services: Services, subject: Subject, dryRun = false): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const catalog = await chooseCatalog(services.server, scope.folder);
  requireReplications(catalog);
  const selectors = (subject.replicated ?? []).map((id) => selectorOf(catalog, id));
  const report = await services.jobs.run(dryRun ? 'Dry run' : 'Merging', 'merge', { selectors, dryRun }, scope);
  announceRun(services.output, report, rejectsAction(services, scope.folder, report));
  return report;
}

export function mergeDryRun(services: Services, subject: Subject): Promise<RunReport> {
  return merge(services, subject, true);
}
