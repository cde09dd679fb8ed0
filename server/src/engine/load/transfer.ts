import type { Hint } from '../../catalog/workspace';
import type { Reading, ReadRequest, Source, SourceClock } from '../../db/source';
import type { Progress } from '../progress';
import type { Column } from './columns';
import type { Comparison } from './comparison';
import { filterStagedFile } from './file-filter';
import { rejectMisfits } from './misfits';
import type { LoadPlan } from './plan';
import type { RejectedRows } from './rejected-rows';
import type { Script } from './script';
import { copyRows, hasPositions, isFile, isSifted, STAGE } from './stage';
import { storableIn } from './target-encoding';

const PROGRESS_EVERY_MS = 200;

export interface Transfer {
  source: Pick<Source, 'read'>;
  script: Script;
  plan: LoadPlan;
  /** The loaded columns, with the types that the catalog asks for. */
  incoming: Column[];
  rejects: RejectedRows;
  progress: Progress;
  /** The watermark value to start at, and the files to pass over. With neither, everything is read. */
  from?: string;
  cursor?: string;
  hints?: Hint[];
  /** Keeps the rows that the target already has out of the stage, if the source can send them in its order. */
  comparison?: Comparison;
  /** Stages further rows, of the same snapshot, and answers with their number. */
  readMore?: (reading: Reading) => Promise<number>;
}

export interface Transferred {
  /** The rows that were read and kept. */
  rows: number;
  /** Those rows in the target: a table or a bracketed query, to be given an alias. */
  relation: string;
  /** Their greatest watermark value as a constant, where that is known without a scan. */
  greatest?: string;
  clock?: SourceClock;
  cursor?: string;
  warnings: string[];
}

/**
 * Reads the object into `table`: the stage, or a new table if the plan is not sifted. What arrives has passed the
 * filter and fits the incoming types; rows that do not fit go to the rejects.
 */
export async function transfer(job: Transfer, table: string): Promise<Transferred> {
  const { source, script, plan, incoming, rejects, progress } = job;
  progress('reading', 0);
  const done = await storableIn(script.session, source).read(readRequest(job), async (reading) => {
    const timer = setInterval(() => progress('reading', reading.rowsSoFar()), PROGRESS_EVERY_MS);
    try {
      script.statements.push(`-- from the source:\n${reading.statement}`);
      const comparison = reading.ordered && reading.format === 'binary' ? job.comparison : undefined;
      const read = await (comparison ? comparison.stageDifferences(reading) : copyRows(script, plan, table, reading));
      const rows = read + ((await job.readMore?.(reading)) ?? 0);
      const relation = comparison?.rowsRead() ?? table;
      const greatest = isSifted(plan) ? undefined : reading.greatest?.();
      return { rows, relation, greatest, clock: reading.clock, cursor: reading.cursor?.(), warnings: reading.warnings };
    } finally {
      clearInterval(timer);
    }
  });
  if (table !== STAGE) return done;
  done.rows -= await rejectMisfits(script, plan, incoming, rejects);
  if (isFile(plan)) done.rows -= await filterStagedFile(script, plan, incoming, job.from);
  return done;
}

export function readRequest({
  script,
  plan,
  incoming,
  rejects,
  from,
  cursor,
  hints,
  comparison,
}: Transfer): ReadRequest {
  const { object, watermark } = plan;
  const request = {
    object: object.metadata,
    fields: [...plan.columns.map((column) => column.field), ...plan.filterFields],
    descendants: plan.descendants,
    watermark: watermark && { field: watermark.column.field, from },
    timezone: object.source.timezone,
    options: object.options,
    rejects,
    hints,
    preferredOrder: comparison?.order,
    format: script.session.copyFormat,
    targetVersion: script.session.version,
  };
  const wanted = plan.columns.flatMap(({ field, override }, index) =>
    override === undefined ? [] : [[field.name, incoming[index]?.type ?? override] as const],
  );
  const wantedTypes = Object.fromEntries(wanted);
  if (!isFile(plan)) return { ...request, condition: plan.condition, wantedTypes };
  const withheld = object.fields.filter(({ enabled }) => !enabled).map(({ metadata }) => metadata.name);
  return {
    ...request,
    files: { cursor, positions: hasPositions(plan), wantedTypes, withheld },
  };
}
