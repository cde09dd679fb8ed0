import { openSession, type SessionOptions } from '../db/connect';
import type { Endpoint } from '../db/endpoint';
import type { Session } from '../db/session';
import type { RunReport } from '../protocol/jobs';
import type { JobContext } from './context';

/** What one transaction does for a run, in a form that any process can perform: a load, a merge, or a schema. */
export interface WorkUnit {
  /** Unique within its run. */
  name: string;
  /** The names of its reports. */
  objects: string[];
  reads: Endpoint[];
  perform(context: JobContext): Promise<Pick<RunReport, 'objects' | 'error'>>;
}

/** For a session in which a unit's work commits. */
export async function openEnlisted(
  endpoint: Endpoint,
  options: SessionOptions,
  context?: Pick<JobContext, 'enlist'>,
): Promise<Session> {
  const session = await openSession(endpoint, options);
  try {
    if (endpoint.kind !== 'embedded') await context?.enlist?.(session);
    return session;
  } catch (error) {
    await session.close();
    throw error;
  }
}
