import { analyseCatalog, reportDiagnostic } from '../catalog';
import type { JobRequests, JobResults, ReportedDiagnostic } from '../protocol/jobs';
import type { JobContext } from './context';
import { readCatalog } from './project';

export async function check(_request: JobRequests['check'], context: JobContext): Promise<JobResults['check']> {
  const { catalog, metadata, problems } = await readCatalog(context.folder);
  const diagnostics = analyseCatalog(catalog, metadata).diagnostics.map((found) => reportDiagnostic(catalog, found));
  const unreadable = problems.map(({ file, message }): ReportedDiagnostic => ({
    file,
    line: 1,
    column: 1,
    severity: 'error',
    code: 'invalid-metadata',
    message,
  }));
  return { diagnostics: [...diagnostics, ...unreadable] };
}
