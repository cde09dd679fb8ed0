import type { RunReport } from '../../../server/src/protocol/runs';
import { prepareScope } from '../jobs/prepare-scope';
import { showDriftReport } from '../panels/drift-report';
import type { Services } from '../jobs/services';
import { announce } from './announce';
import { sourcesOf, type Subject } from '../common/subject';

export async function extractMetadata(services: Services, subject: Subject): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const report = await services.jobs.run('Extracting metadata', 'extract', { sources: sourcesOf(subject) }, scope);
  await services.server.request('tidemark/rereadMetadata', { folder: scope.folder });
  await announce(services, scope.folder, report);
  showDriftReport(scope.folder, report);
  return report;
}

export async function checkForDrift(services: Services, subject: Subject): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const report = await services.jobs.run(
    'Checking for drift',
    'extract',
    { sources: sourcesOf(subject), check: true },
    scope,
  );
  showDriftReport(scope.folder, report);
  return announce(services, scope.folder, report);
}
