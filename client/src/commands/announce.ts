import type { RunReport } from '../../../server/src/protocol/runs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import type { Actions } from '../common/notify';
import { announceRun } from '../jobs/announce-run';
import type { Services } from '../jobs/services';
import { showDryRun } from '../panels/dry-run';
import { failuresAction } from '../panels/failures';
import { rejectsAction } from '../panels/rejects';
import { remedyActions } from './remedy-actions';

/**
 * Tells of a run's end, with a button for each remedy and list that it has. A button starts afresh, so a run that had
 * options of its own gets none that would load without them.
 */
export async function announce(
  services: Services,
  folder: string,
  report: RunReport,
  { hadOptions = false, more = {} }: { hadOptions?: boolean; more?: Actions } = {},
): Promise<RunReport> {
  const catalog = await chooseCatalog(services.server, folder);
  if (report.dryRun) showDryRun(folder, report);
  announceRun(services.output, report, {
    ...remedyActions(services, catalog, report, hadOptions),
    ...failuresAction(folder, report),
    ...rejectsAction(services, folder, report),
    ...more,
  });
  return report;
}
