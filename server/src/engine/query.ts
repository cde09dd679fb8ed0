import { runQuery } from '../db/connect';
import type { JobRequests, QueryReport } from '../protocol/jobs';
import type { JobContext } from './context';
import { Project } from './project';

export async function query(request: JobRequests['query'], context: JobContext): Promise<QueryReport> {
  const project = await Project.open(context);
  const endpoint = request.connection === undefined ? project.target() : project.endpoint(request.connection);
  return runQuery(endpoint, request.sql, { signal: context.signal });
}
