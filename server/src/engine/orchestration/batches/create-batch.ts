import { analyseCatalog } from '../../../catalog/analyse-catalog';
import type { Diagnostic } from '../../../catalog/diagnostics/diagnostic';
import { parseCatalog } from '../../../catalog/parse-catalog';
import type { CatalogFile } from '../../../catalog/yaml/tree';
import { batchChanges } from '../../../language/edits/batch-changes';
import { Failure } from '../../../protocol/failure';
import type { WorkspaceRequests, WorkspaceResults } from '../../../protocol/workspaces';
import type { JobContext } from '../../runtime/context';
import { planCatalogEdit } from '../../runtime/edit-catalog';
import { Project } from '../../runtime/project';

export async function createBatch(
  request: WorkspaceRequests['createBatch'],
  context: JobContext,
): Promise<WorkspaceResults['createBatch']> {
  const project = await Project.open(context);
  const edit = await planCatalogEdit(project, project.analysis, batchChanges(project.catalog, request));
  refuseNewErrors(project, edit.files, request.batch);
  await edit.write();
  return { batch: request.batch, file: edit.files[0]?.name ?? '' };
}

/** A step that the catalog's checks reject would stop the whole batch, and perhaps at night. */
function refuseNewErrors({ catalog, analysis, saved }: Project, changed: CatalogFile[], batch: string): void {
  const files = [...catalog.documents.values()].map((old) => changed.find(({ name }) => name === old.name) ?? old);
  const after = parseCatalog(files);
  const errorsOf = (all: Diagnostic[]): Diagnostic[] => all.filter(({ severity }) => severity === 'error');
  const known = new Set(errorsOf(analysis.diagnostics).map(({ message }) => message));
  const added = errorsOf(analyseCatalog(after, saved.metadata).diagnostics).filter(
    ({ message }) => !known.has(message),
  );
  if (added.length === 0) return;
  const causes = added.map(({ message, code }) => `${message} [${code}]`);
  throw new Failure([`Nothing was added to the batch "${batch}".`, ...causes].join('\n'));
}
