import type { CatalogSource } from '../../catalog/model';
import { openSession } from '../../db/connect';
import type { Endpoint } from '../../db/endpoint';
import { databaseOf, leadsTo } from '../../db/same-database';
import type { Session } from '../../db/session';
import { Failure } from '../../protocol/failure';
import type { Connections } from '../connections';
import { surveySource, type Survey } from '../survey';
import type { Population } from './population';

/**
 * Refuses a schema that a source reads, or that loads or merges write. The catalog's own check cannot tell that two
 * connections lead to one database. Answers whether the sandbox is in the target's.
 */
export async function refuseUsedSchemas(
  job: Population,
  surveys: Map<string, Survey>,
  connections: Connections,
): Promise<boolean> {
  const { project, workspace } = job;
  const target = await withSession(job, project.target(), databaseOf);
  const near = new Map<CatalogSource, Survey>();
  for (const source of project.catalog.sources.values()) {
    const survey = surveys.get(source.name) ?? (await surveyIfNear(job, source, connections));
    if (survey) near.set(source, survey);
  }
  const inTarget = await withSession(job, job.sandbox, async (sandbox) => {
    for (const [source, survey] of near) if (!(await leadsTo(sandbox, survey))) near.delete(source);
    return leadsTo(sandbox, target);
  });
  const uses = new Map([['_tidemark', 'Tidemark keeps its state there'], ...(inTarget ? writtenSchemas(job) : [])]);
  for (const [source, survey] of near) {
    const objects = project.analyseWith(new Map([[source.name, survey.metadata]])).objects.get(source.name) ?? [];
    for (const { metadata } of objects.filter(({ enabled }) => enabled)) {
      uses.set(metadata.schema ?? '', `source "${source.name}" reads it`);
    }
  }
  const used = [...workspace.schemas.keys()].find((schema) => uses.has(schema));
  if (used === undefined) return inTarget;
  throw new Failure(
    `Workspace "${workspace.name}" may not write into schema "${used}", because ${uses.get(used)}. ` +
      'Give the workspace another schema, or another connection.',
  );
}

async function withSession<T>(
  { context, request }: Population,
  endpoint: Endpoint,
  ask: (session: Session) => Promise<T>,
): Promise<T> {
  const session = await openSession(endpoint, { signal: context.signal, create: request.dryRun ? 'in-memory' : 'yes' });
  try {
    return await ask(session);
  } finally {
    await session.close();
  }
}

function writtenSchemas({ project: { catalog, analysis } }: Population): [string, string][] {
  const merged = [...analysis.replications.values()].flatMap(({ name, schema, tables }) =>
    [schema, ...tables.flatMap(({ objects }) => Object.values(objects).map((object) => object.schema))].map(
      (written): [string, string] => [written, `replication "${name}" uses it`],
    ),
  );
  const loaded = [...catalog.sources.values()].map(({ name, schema }): [string, string] => [
    schema,
    `source "${name}" is loaded into it`,
  ]);
  return [...merged, ...loaded];
}

/** Only a source that may have one of the schemas is asked. One that does not answer is not where the sandbox is. */
async function surveyIfNear(
  { project, workspace, sandbox }: Population,
  source: CatalogSource,
  connections: Connections,
): Promise<Survey | undefined> {
  const saved = project.saved.metadata.get(source.name);
  if (saved && !saved.objects.some(({ schema }) => workspace.schemas.has(schema ?? ''))) return undefined;
  try {
    if (project.endpoint(source.connection).kind !== sandbox.kind) return undefined;
    return await surveySource(project, source, connections);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
