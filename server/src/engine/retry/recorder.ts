import { openSession } from '../../db/connect';
import type { Endpoint } from '../../db/endpoint';
import type { Session } from '../../db/session';
import { retrying, type Retry } from './retrying';

interface Recording extends Pick<Retry, 'context' | 'firstContact'> {
  target: Endpoint;
  dryRun?: boolean;
}

/**
 * Opens the session that records a run, and begins the run in it; `begin` must be safe to repeat. The session has no
 * signal, since it must outlive an abort in order to record it.
 */
export function openRecorder<T>(
  { context, target, dryRun, firstContact = true }: Recording,
  begin: (recorder: Session) => Promise<T>,
): Promise<{ recorder: Session; begun: T }> {
  return retrying({ context, name: target.name, firstContact }, async () => {
    const recorder = await openSession(target, { create: dryRun ? 'in-memory' : 'yes' });
    try {
      return { recorder, begun: await begin(recorder) };
    } catch (error) {
      await recorder.close();
      throw error;
    }
  });
}
