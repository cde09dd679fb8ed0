import { resolveEndpoint } from '../../../catalog/connections/resolve-endpoint';
import type { TakeRows } from '../../../db/common/query-rows';
import { openSource, runQuery, streamQuery } from '../../../db/connect';
import { describeEndpoint } from '../../../db/registry';
import { readVariables } from '../../../folder/environment';
import type { JobRequests, JobResults, QueryReport } from '../../../protocol/jobs';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';

export async function query(request: JobRequests['query'], context: JobContext): Promise<QueryReport> {
  const project = await Project.open(context);
  const endpoint = request.connection === undefined ? project.target() : project.endpoint(request.connection);
  const { signal, sink } = context;
  if (!sink?.rows) return runQuery(endpoint, request.sql, { signal, limit: request.limit });
  let columns: string[] = [];
  const take: TakeRows = async (batch) => {
    ({ columns } = batch);
    await sink.rows?.(batch);
  };
  const rowCount = await streamQuery(endpoint, request.sql, take, { signal });
  return { columns, rows: [], rowCount };
}

/** Tries a connection that need not be in a catalog yet. */
export async function testConnection(
  { name, text }: JobRequests['testConnection'],
  context: JobContext,
): Promise<JobResults['testConnection']> {
  const endpoint = resolveEndpoint(name, text, await readVariables(context), context.folder);
  const source = await openSource(endpoint, { signal: context.signal });
  try {
    // With no object enabled, no file is scanned.
    const { metadata } = await source.describe({ sets: new Map(), settings: () => new Map() });
    return { place: describeEndpoint(endpoint), objects: metadata.objects.length };
  } finally {
    await source.close();
  }
}
