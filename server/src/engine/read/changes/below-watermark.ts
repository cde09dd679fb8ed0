import type { Reading, SourceClock } from '../../../db/common/source';
import { quoteText } from '../../../sql/quote';
import { acceptedRejects } from '../../state/rejects';
import type { WatermarkGuard } from '../../state/tables';
import { columnOf } from '../../target/columns';
import { keyColumns, keysMatch } from '../../target/keys';
import { dedupes, isFile } from '../plan';
import { readerFor, readRequest, type ReadMore } from '../read-into';
import { columnsAsRead, STAGE } from '../stage';
import type { KeySearch } from './compare-keys';
import { choosesNoVersion, LateRows } from './late-rows';
import type { ReadScope } from './scope';
import { isWithinReach, type Stored } from './stored';

export interface CheckJob extends Omit<KeySearch, 'stored'> {
  /** Absent before the first load. */
  stored: Stored | undefined;
  /** Some old rows are seen to have been replaced, so any may have been. */
  refilled: boolean;
}

/** Decides whether a load looks below its watermark, and stages the rows that it finds there. */
export class BelowWatermark {
  readonly warnings: string[] = [];
  /** Every field of the rows below the watermark was compared. */
  comparedAll = false;
  private late: LateRows | undefined;
  private rows = 0;

  constructor(
    private readonly job: CheckJob,
    private readonly scope: ReadScope,
    private readonly before: WatermarkGuard | undefined,
    private readonly floor: string | null,
  ) {}

  /** Runs in the snapshot of `reading`, which started at `from`. Answers with the number of rows that it added. */
  async run({ clock, hash }: Reading, from: string, more: ReadMore): Promise<number> {
    const { job, before } = this;
    const { script, plan, stored } = job;
    const source = readerFor(job);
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
    // A refill that spares the first rows shows only in the others' values.
    const refillsUnseen = plan.snapshot.live.get(plan.object.metadata)?.refillsUnseen === true;
    const inFull = job.refilled || refillsUnseen || writtenSince !== undefined;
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

export function rewritten(before: WatermarkGuard | undefined, clock: SourceClock | undefined): string | undefined {
  const files = Object.entries(clock?.files ?? {});
  const moved = files.some(([table, file]) => (before?.files?.[table] ?? file) !== file);
  return moved ? 'the source table was emptied or rewritten' : undefined;
}
