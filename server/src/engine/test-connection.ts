import { openSource } from '../db/connect';
import { describeEndpoint, resolveEndpoint } from '../db/resolve-endpoint';
import { readVariables } from '../folder/environment';
import type { JobRequests, JobResults } from '../protocol/jobs';
import type { JobContext } from './context';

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
