/** A load of the rows in a range of the watermark. */
import { keepsVersions } from '../../../catalog/model/strategies';
import { DatabaseFailure } from '../../../db/common/database-failure';
import type { Session } from '../../../db/common/session';
import { Failure } from '../../../protocol/failure';
import type { LoadRequest } from '../../../protocol/jobs';
import { quoteText } from '../../../sql/quote';
import { remaskedColumns } from '../../masks/stored-masks';
import type { LastLoad, TableState } from '../../state/tables';
import { columnOf } from '../../target/columns';
import { infersTypes, type LoadPlan } from '../plan';
import { readInto, type Read, type RowsRead } from '../read-into';
import { STAGE } from '../stage';
import { sameSet, sameWatermarkField } from './staleness';
import { fitsInteger, isBefore, parseWatermark } from './watermarks';

/** Other than midnight. */
const TIME_OF_DAY = /\d[ T]+[\d:.]*[1-9]/;

/** Gives the plan its range. It fails for one that can't be meant, and changes nothing. */
export async function withRange(
  session: Session,
  plan: LoadPlan,
  asked: Pick<LoadRequest, 'from' | 'to'>,
): Promise<LoadPlan> {
  const { object, watermark } = plan;
  if (!watermark)
    throw new Failure(`${object.name} has no watermark to choose a range by. Set "watermark" on it in the catalog.`);
  if (plan.key.length === 0 && !keepsVersions(object.mergeStrategy)) {
    throw new Failure(`${object.name} has no key to merge a range by. Set a "candidateKey", or use "append".`);
  }
  const parse = async (text: string | undefined): Promise<string | undefined> => {
    if (text === undefined) return undefined;
    try {
      if (watermark.kind === 'date' && TIME_OF_DAY.test(text))
        throw new Failure(`"${text}" has a time of day, and the watermark is a date. Give only the date.`);
      return await parseWatermark(session, text, watermark.kind, object.source.timezone);
    } catch (error) {
      throw error instanceof Failure && !(error instanceof DatabaseFailure)
        ? new Failure(`${object.name}: ${error.message}`)
        : error;
    }
  };
  return session.transaction(
    async () => {
      const [from, to] = [await parse(asked.from), await parse(asked.to)];
      if (from !== undefined && to !== undefined && (await isBefore(session, to, from, watermark.kind))) {
        throw new Failure(`The range from ${from} to ${to} ends before it starts. Swap its two ends.`);
      }
      return { ...plan, range: { from, to } };
    },
    { rollBack: true },
  );
}

/** A source only narrows the rows down, as it also sends those with no stamp, and some compare times roughly. */
export async function readRange(read: Read): Promise<RowsRead> {
  const { script, plan } = read;
  const { range: { from, to } = {}, watermark } = plan;
  if (!watermark) throw new Error(`${plan.object.name} has no watermark.`);
  const { column, kind } = watermark;
  const isInType = (value: string | undefined): value is string =>
    value !== undefined && (kind !== 'integer' || fitsInteger(BigInt(value), column.field.targetType));
  const isRough = kind !== 'integer' && infersTypes(plan);
  const done = await readInto({
    ...read,
    from: isInType(from) ? from : undefined,
    before: isInType(to) && !isRough ? to : undefined,
  });
  const stamp = columnOf(undefined, column);
  const bound = (value: string): string => `${quoteText(value)}${kind === 'integer' ? '::numeric' : ''}`;
  const within = [from !== undefined && `${stamp} >= ${bound(from)}`, to !== undefined && `${stamp} < ${bound(to)}`];
  done.rows -= await script.run(`delete from ${STAGE} where (${within.filter(Boolean).join(' and ')}) is not true`);
  if (from === to) done.warnings.push(`The range is empty, since its end, ${to}, is not part of it.`);
  return done;
}

/** A backfill deletes nothing, and taking up these changes can. */
export function refuseRangeAfterChange({ object, shape, columns }: LoadPlan, last: LastLoad): void {
  const names = columns.map(({ name }) => name);
  const isSame =
    last.mergeStrategy === shape.mergeStrategy &&
    sameSet(last.key, shape.key) &&
    remaskedColumns(names, last.masks, shape.masks).length === 0;
  if (isSame) return;
  throw new Failure(
    `The merge strategy, the key or a mask of ${object.name} has changed since its last load. Load it without a range first.`,
  );
}

/** What a backfill leaves of the last load: all that says where the next one starts, and its reasons to start afresh. */
export function stateAfterRange(
  { watermark, newest, lastLoad }: TableState,
  loaded: LastLoad,
  reasons: string[],
): TableState {
  if (!lastLoad)
    return {
      watermark,
      newest,
      lastLoad: { ...loaded, postponed: watermark === null ? ['only a range of it has been loaded'] : [] },
    };
  const { cursor, firstRows, guard, horizon, log } = lastLoad;
  const marks = sameWatermarkField(lastLoad, loaded) ? { watermark, newest } : { watermark: null, newest: null };
  return { ...marks, lastLoad: { ...loaded, cursor, firstRows, guard, horizon, log, postponed: reasons } };
}
