/** One load's read: from the watermark on, with the rows that came late, or everything if the source started again. */
import type { Reading, SourceClock } from '../../../db/common/source';
import { quoteText } from '../../../sql/quote';
import { acceptedRejects } from '../../state/rejects';
import type { Marks, TableState, WatermarkGuard } from '../../state/tables';
import { columnOf, type Column } from '../../target/columns';
import { storableIn } from '../../target/encoding';
import { keyColumns, keysMatch } from '../../target/keys';
import { dedupes, isFile } from '../plan';
import { readInto, readRequest, type Read, type RowChoice, type RowsRead } from '../read-into';
import type { RejectedRows } from '../rejected-rows';
import { columnsAsRead, STAGE } from '../stage';
import { choosesNoVersion, LateRows } from './late-rows';
import { afterRestart, type ReadScope } from './scope';
import { nextWatermark, startOfRead } from './watermarks';

/** Transaction ids can be compared across half of their 32 bits. This leaves room for those that start meanwhile. */
const FARTHEST_HORIZON = 2n ** 30n;

const REPLACED = 'old rows were replaced in the source';

export interface Changes extends RowsRead {
  /** How much was read in the end. */
  scope: ReadScope;
  marks: Marks;
  /** The source's rows were all replaced since the last load. */
  replaced: boolean;
  /** Call it after the merge. */
  guard(): Promise<WatermarkGuard | undefined>;
}

export interface ChangesJob extends Omit<Read, 'from' | 'cursor'> {
  incoming: Column[];
  rejects: RejectedRows;
  state: TableState;
  /** The columns of the target table, if there is one. */
  stored: Column[] | undefined;
  /** Some old rows are seen to have been replaced, so any may have been. */
  refilled: boolean;
}

export async function readChanges(job: ChangesJob, scope: ReadScope, table: string): Promise<Changes> {
  const { script, plan, state, rejects } = job;
  const onward = scope.watermark !== null;
  const before = onward ? state.lastLoad?.guard : undefined;
  // A watermark that was set by hand is no row's own, and the rows below it were passed over on purpose.
  const floor = onward && state.newest === null ? scope.watermark : (before?.floor ?? null);
  const from = scope.watermark === null ? undefined : await startOfRead(script, plan, scope.watermark);
  const check = new Check(job, scope, before, floor);
  // A file is read whole anyway, and a new one can have rows of any age.
  const takesOldRows = from !== undefined && isFile(plan) && check.isOn();
  const start = takesOldRows ? (floor ?? undefined) : from;
  const done = await readInto(
    {
      ...job,
      from: start,
      cursor: scope.cursor,
      readMore: from === undefined ? undefined : (first, more) => check.run(first, from, more),
    },
    table,
  );
  if (takesOldRows && choosesNoVersion(plan)) done.rows -= await check.dropSuperseded(from);
  const saved = { watermark: scope.watermark, newest: onward ? state.newest : null, floor };
  const { marks, restart, warnings } = await nextWatermark(script, plan, done, saved);

  const refilled = onward && job.refilled && !check.comparedAll ? REPLACED : undefined;
  const reason = rewritten(before, done.clock) ?? restart ?? refilled;
  const next = reason === undefined || scope.cursor !== undefined ? scope : afterRestart(plan, scope, reason);
  if (next.watermark === null && onward) {
    await script.run(table === STAGE ? `drop table ${table}` : `truncate ${table}`);
    rejects.reset();
    return readChanges(job, next, table);
  }
  return {
    ...done,
    scope: next,
    replaced: job.refilled || rewritten(state.lastLoad?.guard, done.clock) !== undefined,
    marks,
    warnings: [...done.warnings, ...check.warnings, ...warnings],
    guard: async () => plan.watermark && { ...(await check.remembered(done.clock)), floor: floor ?? undefined },
  };
}

function rewritten(before: WatermarkGuard | undefined, clock: SourceClock | undefined): string | undefined {
  const files = Object.entries(clock?.files ?? {});
  const moved = files.some(([table, file]) => (before?.files?.[table] ?? file) !== file);
  return moved ? 'the source table was emptied or rewritten' : undefined;
}

/** Decides whether a load looks below its watermark, and stages the rows that it finds there. */
class Check {
  readonly warnings: string[] = [];
  /** Every field of the rows below the watermark was compared. */
  comparedAll = false;
  private late: LateRows | undefined;
  private rows = 0;

  constructor(
    private readonly job: ChangesJob,
    private readonly scope: ReadScope,
    private readonly before: WatermarkGuard | undefined,
    private readonly floor: string | null,
  ) {}

  /** Runs in the snapshot of `reading`, which started at `from`. Answers with the number of rows that it added. */
  async run({ clock, hash }: Reading, from: string, more: (rows: RowChoice) => Promise<number>): Promise<number> {
    const { job, before } = this;
    const { script, plan, stored } = job;
    const source = storableIn(script.session, job.source);
    const blindSpot = this.blindSpot(clock) ?? before?.blindSpot;
    if (!blindSpot || !stored || !this.isOn() || rewritten(before, clock)) return 0;
    if (job.refilled && (!hash || dedupes(plan))) return 0;
    this.comparedAll = job.refilled;

    const whole = readRequest({ ...job, comparison: undefined });
    const watermark = whole.watermark && { ...whole.watermark, from: this.floor ?? undefined, before: from };
    if (!watermark) return 0;
    const request = { ...whole, watermark };
    const writtenSince = isWithinReach(before?.horizon, clock?.horizon) ? before?.horizon : undefined;
    const accepted = before?.accepted ?? {};
    const inFull = job.refilled || writtenSince !== undefined;
    this.late = new LateRows({ script, plan, source, request, stored, hash, inFull, writtenSince, accepted });
    const found = await this.late.find();
    if (found) {
      job.rejects.passOver(await acceptedRejects(script.session, plan.object.name));
      this.rows = await more({ watermark, keys: found === 'all' ? undefined : found });
      if (choosesNoVersion(plan)) this.rows -= await this.dropSuperseded(from);
    }
    const remedy = blindSpot.remedy === undefined ? '' : `${blindSpot.remedy}, or `;
    this.warnings.push(
      `Checked below the watermark, because ${blindSpot.cause}, and read ${this.rows} ${this.rows === 1 ? 'row' : 'rows'} ` +
        `there. To avoid that scan, ${remedy}set a "lookback" that covers its longest transaction.`,
    );
    return this.rows;
  }

  /** What the next load has to know. A load that did not check leaves it what an earlier one owed. */
  async remembered(clock: SourceClock | undefined): Promise<WatermarkGuard> {
    const files = clock?.files;
    if (!this.isOn()) return { blindSpot: this.blindSpot(clock) ?? this.before?.blindSpot, files };
    const accepted = await this.late?.accepted(this.rows > 0);
    return { blindSpot: this.blindSpot(clock), files, horizon: clock?.horizon, accepted };
  }

  /** A `lookback` is the user's own bound. What `reread: manual` has put off is not to come in this way. */
  isOn(): boolean {
    return this.job.plan.object.lookback === undefined && this.scope.postponed.length === 0;
  }

  private blindSpot(clock: SourceClock | undefined): SourceClock['blindSpot'] {
    const { plan } = this.job;
    if (isFile(plan)) return undefined;
    const { kind, column } = plan.watermark ?? {};
    return kind === 'integer' ? { cause: `"${column?.field.name}" is an integer` } : clock?.blindSpot;
  }

  /** Such a version was loaded once and replaced, or would have been. */
  dropSuperseded(from: string): Promise<number> {
    const { script, plan } = this.job;
    const [s, t] = ['s', 't'].map((alias) => plan.watermark && columnOf(alias, plan.watermark.column));
    const sameKey = keysMatch(keyColumns(plan.key, columnsAsRead(plan)), new Set(plan.key));
    return script.run(
      `delete from ${STAGE} s where ${s} < ${quoteText(from)}
  and exists (select from ${STAGE} t where ${sameKey} and (${t} > ${s} or ${t} is null))`,
    );
  }
}

function isWithinReach(then: string | undefined, now: string | undefined): boolean {
  if (then === undefined || now === undefined) return false;
  const distance = BigInt(now) - BigInt(then);
  return distance >= 0n && distance < FARTHEST_HORIZON;
}
