import { Failure } from '../../protocol/failure';
import type { ObjectReport } from '../../protocol/runs';
import type { Gone } from '../read/changes/read-changes';
import type { LoadPlan } from '../read/plan';
import type { RejectedRows } from '../read/rejected-rows';
import { needsStage, STAGE, stagedRows } from '../read/stage';
import { endColumnOf, type LastLoad } from '../state/tables';
import { asLastLoaded } from '../state/unfilled-columns';
import { columnList, VALID_TO, type Column } from '../target/columns';
import { inspectTable, type TargetTable } from '../target/inspect-table';
import { keyColumns } from '../target/keys';
import type { Script } from '../target/script';
import { preview, type Merge, type WriteResult, type WriteStrategy } from './merge/merge';
import { refuseLostSpellings } from './merge/respell';
import { indexOrRefuseRepeatedKey } from './merge/version';
import { followMasksAnew } from './remask';
import { strategyOf } from './strategies';
import { endHistory, history, refuseLosingHistory } from './strategies/history';
import { flagsDeletes, refuseMixedFlags, upsert } from './strategies/upsert';
import { canBePrimary, dropOutdatedKey } from './table/indexes';
import {
  addOwnColumns,
  createTable,
  ensureReplicaIdentity,
  followSource,
  writeComments,
  type Alterations,
} from './table/structure';

export interface Writing {
  script: Script;
  plan: LoadPlan;
  source?: Merge['source'];
  incoming: Column[];
  /** The table as it was found. */
  existing: TargetTable | undefined;
  last: LastLoad | null;
  stale: boolean;
  report: ObjectReport;
  rejects: RejectedRows;
  /** Reads the source into the given table, and counts the rows in the report. */
  read(table: string): Promise<Pick<Merge, 'replaced' | 'gone' | 'method' | 'cursor'>>;
}

export interface Written extends WriteResult {
  /** The loaded columns, with the types that they have in the target. */
  stored: Column[];
  /** What the next load has to know of the table. */
  facts: Pick<LastLoad, 'tableOid' | 'adopted' | 'flagsDeletes' | 'mixedParameters' | 'mixedFilters' | 'fullRunId'>;
}

type Done = WriteResult & Pick<Merge, 'table' | 'columns' | 'gone'>;

/** Takes the source's rows into the target table, which it creates or alters as needed. */
export async function writeRows(writing: Writing): Promise<Written> {
  const { script, plan, existing, last } = writing;
  if (existing) refuseLosingHistory(plan, existing, last);
  if (existing) await refuseMixedFlags(script, plan, existing, last);
  if (!existing || !last) await followMasksAnew(script, plan, last);
  const strategy = strategyOf(plan);
  const isStraight = !existing && !needsStage(plan) && strategy.keepsRowsAsRead(plan);
  const { table, columns, gone, ...result } = await (isStraight ? copyStraightIn : stageAndMerge)(writing, strategy);
  const finish = (): Promise<void> => strategy.finish({ script, plan, table, columns });
  await (isStraight ? indexOrRefuseRepeatedKey(script, plan, keyColumns(plan.key, columns), finish) : finish());
  await writeComments(script, plan, table);
  // A hard delete that has looked at every key leaves no flagged row.
  const keepsFlags = strategy === upsert && flagsDeletes({ plan, last, table }) && !(plan.deletes === 'hard' && gone);
  return {
    ...result,
    stored: columns,
    facts: {
      tableOid: table.oid,
      adopted: (existing && (last?.tableOid !== table.oid || last.adopted)) || undefined,
      flagsDeletes: keepsFlags || undefined,
      ...lineageOf(writing, gone),
    },
  };
}

/** What a later full load has to know of how the stored rows came to be there. */
function lineageOf({ plan, existing, last, rejects }: Writing, gone: Gone | undefined): Partial<Written['facts']> {
  const isExact = !existing || gone !== undefined || (plan.full && plan.object.deletes !== 'ignore');
  if (isExact) return { fullRunId: rejects.hasUnknownKeys ? rejects.runId : undefined };
  const mixed = last !== null && last.parameters !== plan.shape.parameters;
  const mixedFilters = (last !== null && last.filter !== plan.shape.filter) || last?.mixedFilters;
  return { mixedParameters: mixed || last?.mixedParameters, mixedFilters, fullRunId: last?.fullRunId };
}

/** A first load that keeps every row as it is read needs no stage. */
async function copyStraightIn(writing: Writing, strategy: WriteStrategy): Promise<Done> {
  const { script, plan, incoming, report } = writing;
  const key = keyColumns(plan.key, incoming);
  const table = await newTable(writing, strategy === upsert && canBePrimary(plan, key) ? key : []);
  await writing.read(plan.table);
  report.inserted = report.read - report.rejected;
  await preview(writing, 'insert', `select ${columnList(incoming)} from ${plan.table}`);
  await addOwnColumns(script, plan, table.columns, strategy.ownColumns(plan));
  return { table, columns: incoming, growth: report.inserted };
}

/** The table is altered only after the read, so that its readers are not locked out for that long. */
async function stageAndMerge(writing: Writing, strategy: WriteStrategy): Promise<Done> {
  const { script, plan, incoming, existing, last, report } = writing;
  // Compiling the merge's statements does not pay, and takes minutes for a wide table.
  if (existing) await script.ask('set local jit = off');
  const { replaced, gone, method, cursor } = await writing.read(STAGE);

  let table = existing ?? (await newTable(writing));
  if (strategy !== history && endColumnOf(last, existing) === VALID_TO) {
    report.warnings.push(await endHistory(script, plan));
    table = asLastLoaded(await foundTable(writing), last);
  }
  let altered: Alterations = { columns: incoming, added: [], renamed: new Map(), warnings: [] };
  if (existing) altered = await followSource(script, plan, table, incoming, last);
  if (altered.renamed.size > 0) table = await foundTable(writing);
  report.warnings.push(...altered.warnings);
  await addOwnColumns(script, plan, table.columns, strategy.ownColumns(plan));

  const { columns } = altered;
  const key = keyColumns(plan.key, columns);
  await dropOutdatedKey(script, plan, table, strategy === upsert ? key : []);
  if (existing) await ensureReplicaIdentity(script, plan);
  // Nothing analyzes a temporary table but its own session, and the join's plan depends on its size.
  if (existing) await script.ask(`analyze ${STAGE} (${columnList(key.length > 0 ? key : columns.slice(0, 1))})`);
  const merge: Merge = {
    ...writing,
    rows: stagedRows(plan, incoming, columns),
    columns,
    table,
    altered,
    replaced,
    gone,
    method,
    cursor,
  };
  await refuseLostSpellings(merge);
  return { ...(await strategy.write(merge)), table, columns, gone };
}

async function newTable(writing: Writing, required: Column[] = []): Promise<TargetTable> {
  await createTable(writing.script, writing.plan, writing.incoming, required);
  return { ...(await foundTable(writing)), isNew: true };
}

async function foundTable({ script, plan }: Writing): Promise<TargetTable> {
  const table = await inspectTable(script.session, plan.name);
  if (!table) throw new Failure(`${plan.table} vanished from the target during the load. Load again.`);
  return table;
}
