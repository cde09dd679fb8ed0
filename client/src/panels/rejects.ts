import { basename } from 'node:path';
import type { JobRequests, StoredReject } from '../../../server/src/protocol/jobs';
import type { RunReport } from '../../../server/src/protocol/runs';
import { prepareScope } from '../jobs/prepare-scope';
import type { Actions } from '../common/notify';
import type { Services } from '../jobs/services';
import { showTable, type PageReader } from './table';

/** A page of whole rows could take gigabytes. The command line prints them whole. */
const SHOWN_CHARACTERS = 10_000;

const COLUMNS: Record<string, (reject: StoredReject) => string> = {
  Object: ({ object }) => object,
  Position: ({ position }) => position,
  Kind: ({ kind }) => kind,
  Field: ({ field }) => field ?? '',
  Reason: ({ reason }) => reason,
  'Raw Text': ({ raw }) => raw,
  Rejected: ({ rejectedAt }) => new Date(rejectedAt).toLocaleString(),
  Run: ({ runId }) => runId,
};

export function showRejectsGrid(
  services: Services,
  folder: string,
  { object, runId }: Pick<JobRequests['rejects'], 'object' | 'runId'>,
): void {
  const title = `Rejects: ${object ?? basename(folder)}`;
  const which = `Rejected rows${object ? ` of ${object}` : ''}${runId ? ` in run ${runId}` : ', newest first'}`;
  const read: PageReader = async ({ offset, limit, unasked }, signal) => {
    const scope = await prepareScope(services, folder, { unasked });
    const request = { object, runId, offset, limit, characters: SHOWN_CHARACTERS };
    const page = await services.jobs.run(title, 'rejects', request, scope, { quiet: true, signal });
    return {
      origin: `${which}. Environment ${page.environment}, target ${page.target}`,
      columns: Object.keys(COLUMNS).map((name) => ({ name })),
      rows: page.rejects.map((reject) => Object.values(COLUMNS).map((cell) => cell(reject))),
      more: offset + page.rejects.length < page.total,
      total: page.total,
    };
  };
  showTable(title, ['rejects', folder, object ?? ''], read, {
    follow: (panel) => [services.activity.follow(panel, folder, () => panel.tell('outdated'))],
  });
}

/** The button for a run's notification, if it stored rejects. */
export function rejectsAction(
  services: Services,
  folder: string,
  { runId, kind, dryRun, objects }: RunReport,
): Actions {
  // A step's rejects are kept under its own run.
  if (dryRun || kind === 'batch' || objects.every(({ rejected }) => rejected === 0)) return {};
  return { 'Show Rejects': () => showRejectsGrid(services, folder, { runId }) };
}
