import type { RunReport } from '../../../server/src/protocol/runs';
import { announceRun } from '../jobs/announce-run';
import { prepareScope } from '../jobs/prepare-scope';
import { showDriftReport } from '../panels/drift-report';
import type { Services } from '../jobs/services';
import { reportingFailure } from './register';
import { sourcesOf, type Subject } from '../common/subject';

export async function extractMetadata(services: Services, subject: Subject): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const report = await services.jobs.run('Extracting metadata', 'extract', { sources: sourcesOf(subject) }, scope);
  await services.server.request('tidemark/rereadMetadata', { folder: scope.folder });
  announceRun(services.output, report);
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
  const hasDrift = report.objects.some(({ failure }) => failure?.code === 'extract-needed');
  const accept = (): unknown =>
    reportingFailure(services.output, () => extractMetadata(services, { ...subject, folder: scope.folder }));
  announceRun(services.output, report, hasDrift ? { 'Extract Metadata': accept } : {});
  return report;
}
