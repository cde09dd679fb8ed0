/**
 * A full load that fetches only the rows written since the last one. Its result is that of reading everything, because:
 *
 * - the last load left an exact copy, and nobody has written to that since;
 * - a source row with an older transaction id has the values that it had then, while the source's signature holds;
 * - the two sets of keys are the same, which the counts show, or else a comparison of keys brings about.
 */
import { createHash } from 'node:crypto';
import type { Reading } from '../../../db/common/source';
import { isWrittenSince } from '../../../db/postgres/common/read-statement';
import { capabilitiesOf } from '../../../db/registry';
import type { ObjectReport } from '../../../protocol/runs';
import { quoteText } from '../../../sql/quote';
import type { MirrorState } from '../../state/tables';
import { columnList, isPresent } from '../../target/columns';
import { favourLookUps } from '../../target/keys';
import type { Script } from '../../target/script';
import { hasComparableKey, plannedKey, type LoadPlan } from '../plan';
import type { ReadMore } from '../read-into';
import type { RejectedRows } from '../rejected-rows';
import { STAGE } from '../stage';
import { compareKeys, type KeySearch } from './compare-keys';
import { hasKeyAsRead, isWithinReach, type Stored } from './stored';

/** Past both, comparing all the rows as they pass is quicker than staging those that were written. */
const MOST_WRITTEN = { rows: 20_000, share: 0.3 };

const HIDDEN = 'with "deletes: ignore", a kept row can change while a filter or a policy hides it';
const EDITED = 'the target table was changed by something else';

/** Nothing for a table whose rows can change unseen, or within the load's own transaction. */
const TARGET_SIGNATURE = `
  select row(relfilenode, array(
    select row(attnum, attname, atttypid, atttypmod, attmissingval::text)::text from pg_attribute
    where attrelid = c.oid and attnum > 0 order by attnum))::text as signature
  from pg_class c where oid = $1::regclass and relkind = 'r' and not relhasrules and not relrowsecurity
    and not exists (select from pg_inherits where inhparent = c.oid)
    and not exists (select from pg_trigger where tgrelid = c.oid and not tgisinternal)
    and not exists (select from pg_constraint where conrelid = c.oid and confrelid = c.oid)
    and not exists (select from pg_attribute join pg_type t on t.oid = atttypid
      where attrelid = c.oid and (typnamespace <> 'pg_catalog'::regnamespace or typname ~ '^_?reg'))`;

export async function targetSignature(script: Script, table: string): Promise<string | undefined> {
  const [found] = (await script.session.query<{ signature: string }>(TARGET_SIGNATURE, [table], { prepare: true }))
    .rows;
  // In a restored dump, the saved ids are another server's.
  return (
    found &&
    createHash('sha256')
      .update(`${await script.session.identity()} ${found.signature}`)
      .digest('hex')
  );
}

/** A filter or a policy can let other rows through with no row written. */
function hidesRows({ condition, snapshot, object }: LoadPlan): boolean {
  return condition !== undefined || snapshot.live.get(object.metadata)?.definition !== undefined;
}

/** Every transaction with a lower id had ended before the reading's snapshot. Absent where rows have no ids to go by. */
export function horizonOf({ writes, clock }: Reading): string | undefined {
  return writes && 'horizon' in writes ? writes.horizon : clock?.horizon;
}

export class Mirror {
  readonly method = 'transactions';
  /** Why every row is read, as a clause, where the last load left what could have saved that. */
  obstacle: string | undefined;
  /** Once only the written rows have been read: the table of the keys that have left the source, if any may have. */
  followed: { gone?: string } | undefined;
  private source: MirrorState['source'] | undefined;
  /** The present rows before this load's changes, where they are known. */
  private rowsBefore: number | undefined;

  private constructor(
    private readonly script: Script,
    private readonly plan: LoadPlan,
    private readonly last: MirrorState | undefined,
    private readonly target: { horizon: string; own: string },
  ) {}

  /**
   * Undefined where the object can't be followed so. Call it before anything is read of the table, so that the next load
   * sees any edit that this one does not. `last` is left out where it no longer holds.
   */
  static async begin(script: Script, plan: LoadPlan, last: MirrorState | undefined): Promise<Mirror | undefined> {
    const { object, snapshot } = plan;
    const isMirror = plan.full && object.loadStrategy === 'full' && object.metadata.kind === 'table';
    const isKeyed = hasComparableKey(plan) && plan.keyIsUnique === 'always';
    if (!isMirror || !isKeyed || !capabilitiesOf(snapshot.endpoint).tracksWrites) return undefined;
    const sql = 'select pg_snapshot_xmin(pg_current_snapshot()) as horizon, pg_current_xact_id() as own';
    const target = await script.ask<{ horizon: string; own: string }>(sql);
    return target && new Mirror(script, plan, plan.readsAll ? undefined : last, target);
  }

  /** Stages the written rows and answers with their number, or with nothing if all have to be read. */
  async read(
    search: Omit<KeySearch, 'stored'>,
    stored: Stored | undefined,
    first: Reading,
    more: ReadMore,
  ): Promise<number | undefined> {
    const { script, plan, last } = this;
    const { writes } = first;
    if (!writes || 'obstacle' in writes) return this.giveUp(writes?.obstacle);
    if (plan.deletes === 'ignore' && hidesRows(plan)) return this.giveUp(HIDDEN);
    this.source = { horizon: writes.horizon, signature: writes.signature };
    if (!stored) return undefined;
    if (plan.deletes === 'ignore') this.rowsBefore = await script.count(`${plan.table} where ${isPresent(stored.end)}`);
    if (!last) return undefined;
    if (last.deletes !== plan.deletes) return this.giveUp('"deletes" has changed');
    if (last.source.signature !== writes.signature)
      return this.giveUp('the source was restarted, or the table was altered or rewritten');
    if (
      !isWithinReach(last.source.horizon, writes.horizon) ||
      !isWithinReach(last.target.horizon, this.target.horizon)
    ) {
      return this.giveUp('the transaction ids of the last load are out of reach');
    }
    const { horizon } = last.source;
    const fetch = async (): Promise<{ rows: number; staged?: number }> => {
      const { rows, written } = await writes.count(horizon);
      if (written > MOST_WRITTEN.rows && written > rows * MOST_WRITTEN.share) return { rows };
      return { rows, staged: written > 0 ? await more({ watermark: undefined, writtenSince: horizon }) : 0 };
    };
    const startOver = async (obstacle: string): Promise<undefined> => {
      await script.run(`truncate ${STAGE}`);
      search.rejects.reset();
      return this.giveUp(obstacle);
    };
    if ((await targetSignature(this.script, plan.table)) !== last.target.signature) return this.giveUp(EDITED);
    // Each side scans its table while the other does.
    const [checking, fetching] = [this.isUnedited(last, stored), fetch()];
    await Promise.allSettled([checking, fetching]);
    if (!(await checking)) return startOver(EDITED);
    const { rows, staged: written } = await fetching;
    if (written === undefined) return this.giveUp('many rows have changed');

    let staged = written;
    const found = (await this.keysMayDiffer(search.rejects, stored, staged, rows - last.target.rows))
      ? await compareKeys({ ...search, stored }, first)
      : undefined;
    if (found?.missing === 'all') return startOver('rows that were not written now pass the filter');
    if (found?.missing) staged += await more({ watermark: undefined, keys: found.missing });
    this.followed = { gone: found?.gone };
    this.rowsBefore = last.target.rows;
    return staged;
  }

  /** Call it after the merge. `growth` is how many present rows that added. A rejected row has to be met again, so a load with one leaves nothing. */
  async remembered(report: ObjectReport, growth: number): Promise<MirrorState | undefined> {
    const { source, last, target, plan, rowsBefore } = this;
    const signature = source && report.rejected === 0 && (await targetSignature(this.script, plan.table));
    if (!signature) return undefined;
    const own = [...(last?.target.own ?? []), target.own].filter((id) => BigInt(id) >= BigInt(target.horizon));
    const rows = rowsBefore === undefined ? report.read : rowsBefore + growth;
    return { deletes: plan.deletes, source, target: { horizon: target.horizon, signature, own, rows } };
  }

  private giveUp(obstacle: string | undefined): undefined {
    this.obstacle = obstacle;
    return undefined;
  }

  /** An insert or an update leaves a later transaction's id, and a delete leaves fewer rows. */
  private async isUnedited({ target }: MirrorState, { end }: Stored): Promise<boolean> {
    const isOthers = target.own.map((id) => `not xmin = ${quoteText(String(BigInt(id) % 2n ** 32n))} and `).join('');
    const found = await this.script.ask(
      `select count(*) filter (where ${isPresent(end)}) as rows,
         count(*) filter (where ${isOthers}${isWrittenSince(target.horizon)}) as edited from ${this.plan.table}`,
    );
    return Number(found?.rows) === target.rows && found?.edited === '0';
  }

  private async keysMayDiffer(rejects: RejectedRows, stored: Stored, staged: number, growth: number): Promise<boolean> {
    const { script, plan } = this;
    if (hidesRows(plan) || rejects.count > 0) return true;
    if (plan.deletes === 'ignore') return false;
    if (growth < 0 || growth >= staged) return growth !== staged;
    await script.ask(`analyze ${STAGE} (${columnList(plannedKey(plan))})`);
    await favourLookUps(script);
    const isStored = `${isPresent(stored.end, 't')} and ${hasKeyAsRead(plan, stored)}`;
    return (
      growth !== (await script.count(`${STAGE} s where not exists (select from ${plan.table} t where ${isStored})`))
    );
  }
}
