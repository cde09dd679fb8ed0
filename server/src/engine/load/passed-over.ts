import type { Source } from '../../db/source';
import { quoteText } from '../../sql/quote';
import type { Marks } from '../state/tables';
import { columnOf } from './columns';
import { incomingColumns } from './overrides';
import type { LoadPlan } from './plan';
import { RejectedRows } from './rejected-rows';
import type { Script } from './script';
import { createStage, isFile, STAGE } from './stage';
import { transfer } from './transfer';

/** Counts the source's rows that no load has reached, and that none would from `later` on. Call it in a transaction. */
export async function countPassedOver(
  script: Script,
  source: Source,
  whole: LoadPlan,
  saved: Marks,
  later: string,
): Promise<number> {
  if (!whole.watermark) return 0;
  const { column } = whole.watermark;
  // A file's filter runs in the target, and needs the other fields there.
  const plan = isFile(whole) ? whole : { ...whole, columns: [{ ...column, override: undefined }], key: [] };
  const rejects = new RejectedRows('', plan.object.name, []);
  const incoming = await incomingColumns(script, plan);
  await createStage(script, plan);
  const from = saved.watermark ?? undefined;
  await transfer({ source, script, plan, incoming, rejects, from, progress: () => undefined }, STAGE).finally(() =>
    rejects.discard(),
  );
  const stamp = columnOf(undefined, column);
  const notLoaded = saved.newest === null ? '' : ` and ${stamp} > ${quoteText(saved.newest)}`;
  return script.count(`${STAGE} where ${stamp} < ${quoteText(later)}${notLoaded}`);
}
