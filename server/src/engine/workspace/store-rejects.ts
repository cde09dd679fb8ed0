import { openSession } from '../../db/connect';
import type { Session } from '../../db/session';
import type { RejectedRows } from '../load/rejected-rows';
import { settled } from '../retry/once';
import { commitSigned, takeReceipt } from '../retry/receipts';
import { retrying } from '../retry/retrying';
import type { Population } from './population';

/** Stores a schema's rejects in the target once, over a new session if the recorder has been lost meanwhile. */
export async function storeSchemaRejects(
  { context, project, run }: Population,
  schema: string,
  rejects: RejectedRows[],
  recorder: Session,
): Promise<void> {
  if (rejects.every(({ count }) => count === 0) || (context.signal.aborted && !recorder.usable)) return;
  const unit = { context, name: `${schema} (rejects)`, runId: run.report.runId, target: project.target() };
  const attempt = async (): Promise<boolean> => {
    const session = recorder.usable ? recorder : await openSession(unit.target, { signal: context.signal });
    try {
      return await commitSigned(session, unit, async () => {
        for (const rows of rejects) await rows.store(session);
        return true;
      });
    } finally {
      if (session !== recorder) await session.close();
    }
  };
  await retrying(unit, () => settled(unit, attempt, takeReceipt));
}
