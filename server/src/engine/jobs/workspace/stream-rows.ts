/** The fast way to write a table: one COPY, which cannot tell which row the sandbox refused. */
import type { PopulationSettings } from '../../../catalog/model/workspace';
import { POPULATION_DEFAULTS } from '../../../catalog/schema/workspace-schema';
import { DatabaseFailure } from '../../../db/common/database-failure';
import { quoteName } from '../../../sql/quote';
import type { Rows } from '../../read/read-into';
import { copyOrRefusal, type Insertion } from './insert-rows';

const PROGRESS_EVERY_MS = 200;
/** What COPY answers when it cannot freeze, as after a prescript that left a cursor open. */
const CANNOT_FREEZE = /^(25000|55000)/;

/** The schema has to be rolled back and written again, in batches. */
export class StreamRefused extends Error {}

/** Where the first refused row rolls the schema back, no savepoint is of use. Batches that were asked for are kept. */
export function mayStream({ rejectionThreshold, batchCommitSize }: PopulationSettings): boolean {
  return rejectionThreshold === 0 && batchCommitSize === POPULATION_DEFAULTS.batchCommitSize;
}

/** Answers with the number of rows that went in. */
export async function streamRows(job: Insertion, rows: Rows, freeze: boolean): Promise<number> {
  const { session, table, columns } = job;
  async function* watched(): AsyncGenerator<Buffer> {
    let reported = -Infinity;
    for await (const chunk of rows.data) {
      if (performance.now() - reported >= PROGRESS_EVERY_MS) {
        reported = performance.now();
        job.onProgress(rows.rowsSoFar());
      }
      yield chunk;
    }
  }
  const destination = { table, columns: columns.map(quoteName), format: rows.format, freeze };
  const outcome = await copyOrRefusal(session, destination, watched(), freeze ? CANNOT_FREEZE : undefined);
  if (outcome instanceof DatabaseFailure) throw new StreamRefused(outcome.message, { cause: outcome });
  return outcome;
}
