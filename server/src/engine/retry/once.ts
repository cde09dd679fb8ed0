import { breakdownOf } from '../../db/database-failure';
import type { Endpoint } from '../../db/endpoint';
import type { ObjectReport } from '../../protocol/jobs';
import { committedReport } from './receipts';
import { retrying, type Retry } from './retrying';

/** Work that commits in one transaction, together with its result under the run's id and its own name. */
export interface Unit extends Retry {
  runId: string;
  target: Endpoint;
}

/** Retries a unit. Where the answer to a COMMIT was lost, its result is looked up first, so it never commits twice. */
export function once(unit: Unit, attempt: () => Promise<ObjectReport>): Promise<ObjectReport> {
  let inDoubt = false;
  return retrying(unit, async () => {
    const committed = inDoubt ? await committedReport(unit, unit.context.signal) : undefined;
    inDoubt = false;
    try {
      return committed ?? (await attempt());
    } catch (error) {
      inDoubt = breakdownOf(error) === 'in-doubt';
      throw error;
    }
  });
}
