import { selectorReplications, selectReplicatedTables } from '../catalog/select-replicated';
import type { JobRequests, RejectsReport } from '../protocol/jobs';
import type { JobContext } from './context';
import { Project } from './project';
import { noSuchObject, objectsNamed, sourcesNamed } from './selection';
import { withExistingState } from './state/existing-state';
import { readRejects } from './state/rejects';

const DEFAULT_LIMIT = 100;

export async function rejects(request: JobRequests['rejects'], context: JobContext): Promise<RejectsReport> {
  const { object, runId, offset = 0, limit = DEFAULT_LIMIT } = request;
  const project = await Project.open(context);
  const objects = object === undefined ? undefined : namesOf(project, object);
  const found = await withExistingState(project.target(), context.signal, (session) =>
    readRejects(session, { objects, runId, offset, limit }),
  );
  return { rejects: [], total: 0, ...found, environment: project.environment, target: project.targetLabel() };
}

function namesOf(project: Project, selector: string): string[] {
  const { analysis, catalog } = project;
  const objects = objectsNamed(analysis, selector);
  const replicated = objects.length === 0 && selectorReplications(analysis, selector).length > 0;
  if (!replicated) sourcesNamed(catalog, [selector]);
  const names = (replicated ? selectReplicatedTables(analysis, [selector]) : objects).map(({ name }) => name);
  if (names.length === 0) throw noSuchObject(selector);
  return names;
}
