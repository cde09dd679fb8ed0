import { analyseCatalog } from '../../../catalog/analyse-catalog';
import { invalidMetadata } from '../../../catalog/checks/invalid-metadata';
import { listed } from '../../../catalog/diagnostics/wording';
import { reportDiagnostic } from '../../../catalog/yaml/positions';
import type { JobRequests, JobResults } from '../../../protocol/jobs';
import { withFilterParser } from '../../../sql/parse-filter';
import type { JobContext } from '../../runtime/context';
import { readCatalog } from '../../runtime/project';

export async function check(_request: JobRequests['check'], context: JobContext): Promise<JobResults['check']> {
  const { catalog, metadata, problems } = await readCatalog(context.folder);
  const analysis = await withFilterParser(() => analyseCatalog(catalog, metadata));
  const diagnostics = [...analysis.diagnostics, ...problems.map(invalidMetadata)];
  const unchecked = [...catalog.sources.keys()].filter((name) => !metadata.has(name));
  if (unchecked.length > 0 && problems.length === 0) {
    const message = `Objects and fields were not checked for ${listed(unchecked)}: there is no metadata. Run "tidemark extract".`;
    context.emit({ type: 'notice', message });
  }
  return { diagnostics: diagnostics.map((found) => reportDiagnostic(catalog, found)) };
}
