/** For `settled`: the rows that have changed in the source since the last load, told by what that load saved. */
import { isFileSet } from '../../../catalog/model/strategies';
import type { Reading, ReadRequest } from '../../../db/common/source';
import { capabilitiesOf } from '../../../db/registry';
import { quoteText } from '../../../sql/quote';
import { reasonsToReread } from '../../read/changes/staleness';
import { isWithinReach } from '../../read/changes/stored';
import { horizonOf } from '../../read/changes/transactions';
import { startOfRead } from '../../read/changes/watermarks';
import { isFile, type LoadPlan } from '../../read/plan';
import { readerFor, readRequest, type Read } from '../../read/read-into';
import { copyRows, needsStage, STAGE } from '../../read/stage';
import type { LastLoad, TableState } from '../../state/tables';
import { columnOf, hashOf, type Column } from '../../target/columns';
import type { TargetTable } from '../../target/inspect-table';

/** The changed ones among the staged rows, with the stage's columns. */
export const CHANGED = 'pg_temp.tidemark_changed';

export type Evidence = { by: 'transactions' | 'files' } | { by: 'watermark'; field: string; from?: string };

/** Why nothing tells which rows have changed, as a clause, and what would help, as a sentence. */
export interface NoEvidence {
  obstacle: string;
  remedy: string;
}

const LOAD_AGAIN = 'Load it, and verify again.';

export class ChangedRows {
  private fetched: Evidence | undefined;

  private constructor(
    private readonly read: Read & { incoming: Column[] },
    private readonly state: TableState & { lastLoad: LastLoad },
  ) {}

  static async begin(
    read: Read & { incoming: Column[] },
    state: TableState,
    table: TargetTable,
  ): Promise<ChangedRows | NoEvidence> {
    const { script, plan } = read;
    const { lastLoad } = state;
    if (!lastLoad) return { obstacle: 'no load of this table is on record', remedy: LOAD_AGAIN };
    // A field with another type leaves what was saved true, and one new value can give a file's field another.
    const shape = { ...plan.shape, columns: lastLoad.columns };
    const reasons = reasonsToReread(lastLoad, shape, { ...table, hasRows: await script.any(plan.table) });
    if (reasons.length > 0) return { obstacle: reasons.join(', and '), remedy: 'Load it in full, and verify again.' };
    return new ChangedRows(read, { ...state, lastLoad });
  }

  /** What the read of all rows has to do besides, so that the changed ones come from the same snapshot. */
  get hooks(): Pick<Read, 'tracksWrites' | 'readMore'> {
    return {
      tracksWrites: this.horizon !== undefined && capabilitiesOf(this.read.plan.snapshot.endpoint).tracksWrites,
      readMore: (first) => this.fetch(first).then(() => 0),
    };
  }

  /** Call it after the read. Where it answers with evidence, `CHANGED` is filled. */
  async finish(): Promise<Evidence | NoEvidence> {
    const { script, plan } = this.read;
    if (!this.fetched) return this.byWatermark();
    if (needsStage(plan)) {
      // The target has rejected or filtered out some of the staged rows.
      await script.run(
        `delete from ${CHANGED} c where not exists (select from ${STAGE} s where ${hashOf(['s.*'])} = ${hashOf(['c.*'])})`,
      );
    }
    return this.fetched;
  }

  /** An earlier release saved it only with a mirror or a watermark. */
  private get horizon(): string | undefined {
    const { horizon, mirror, guard } = this.state.lastLoad;
    return horizon ?? mirror?.source.horizon ?? guard?.horizon;
  }

  private async fetch(first: Reading): Promise<void> {
    const { read, horizon } = this;
    const { script, plan } = read;
    const { cursor } = this.state.lastLoad;
    const stage = async (request: ReadRequest): Promise<void> => {
      await script.run(`create temporary table ${CHANGED} (like ${STAGE}) on commit drop`);
      await readerFor(read).read(request, (reading) => copyRows(script, plan, CHANGED, reading));
    };
    // The first reading has met every rejected row.
    const again = { ...read, rejects: undefined };
    if (isWithinReach(horizon, horizonOf(first))) {
      await stage({ ...readRequest(again), watermark: undefined, writtenSince: horizon });
      this.fetched = { by: 'transactions' };
    } else if (cursor !== undefined && isFileSet(plan.object)) {
      await stage(readRequest({ ...again, cursor }));
      this.fetched = { by: 'files' };
    }
  }

  /** The rows that the next load would read. */
  private async byWatermark(): Promise<Evidence | NoEvidence> {
    const { script, plan } = this.read;
    const { watermark, newest, lastLoad } = this.state;
    if (!plan.watermark) return withoutWatermark(plan);
    if (watermark === null ? lastLoad.hadRows : newest === null) {
      return { obstacle: 'the saved watermark is not one that a load reached', remedy: LOAD_AGAIN };
    }
    const { column, kind } = plan.watermark;
    const from = watermark === null ? undefined : await startOfRead(script, plan, watermark);
    const bound = from && `${quoteText(from)}${kind === 'integer' ? '::numeric' : ''}`;
    const isRecent = bound ? `(${columnOf(undefined, column)} < ${bound}) is not true` : 'true';
    await script.run(`create temporary table ${CHANGED} on commit drop as select * from ${STAGE} where ${isRecent}`);
    return { by: 'watermark', field: column.field.name, from };
  }
}

function withoutWatermark(plan: LoadPlan): NoEvidence {
  const stamp = 'Load it incrementally with a "watermark"';
  if (isFile(plan)) {
    return {
      obstacle: 'it is a single file with no watermark',
      remedy: `${stamp}, or as a set with the option "files".`,
    };
  }
  return {
    obstacle: 'it has no watermark, and the last load saved no transaction id that still holds',
    remedy: `${stamp}, or verify it right after a load while nothing writes to it.`,
  };
}
