import type { CatalogSource } from '../../../catalog/model/model';
import { databaseOf, leadsTo } from '../../../db/common/same-database';
import { Failure } from '../../../protocol/failure';
import { snapshotSchema, type SchemaSnapshot } from '../../read/schema-snapshot';
import type { Connections } from '../../runtime/connections';
import type { Population } from './population';

/**
 * Refuses a schema that a source reads, or that loads or merges write. The catalog's own check cannot tell that two
 * connections lead to one database. Answers whether the sandbox is in the target's.
 */
export async function refuseUsedSchemas(
  job: Population,
  snapshots: Map<string, SchemaSnapshot>,
  connections: Connections,
): Promise<boolean> {
  const { project, workspace } = job;
  const target = await connections.targets.use(project.target(), databaseOf);
  const near = new Map<CatalogSource, SchemaSnapshot>();
  for (const source of project.catalog.sources.values()) {
    const snapshot = snapshots.get(source.name) ?? (await snapshotIfNear(job, source, connections));
    if (snapshot) near.set(source, snapshot);
  }
  const inTarget = await connections.targets.use(job.sandbox, async (sandbox) => {
    for (const [source, snapshot] of near) if (!(await leadsTo(sandbox, snapshot))) near.delete(source);
    return leadsTo(sandbox, target);
  });
  const uses = new Map([['_tidemark', 'Tidemark keeps its state there'], ...(inTarget ? writtenSchemas(job) : [])]);
  for (const [source, snapshot] of near) {
    const objects = project.analyseWith(new Map([[source.name, snapshot.metadata]])).objects.get(source.name) ?? [];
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
async function snapshotIfNear(
  { project, workspace, sandbox }: Population,
  source: CatalogSource,
  connections: Connections,
): Promise<SchemaSnapshot | undefined> {
  const saved = project.saved.metadata.get(source.name);
  if (saved && !saved.objects.some(({ schema }) => workspace.schemas.has(schema ?? ''))) return undefined;
  try {
    if (project.endpoint(source.connection).kind !== sandbox.kind) return undefined;
    return await snapshotSchema(project, source, connections);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
