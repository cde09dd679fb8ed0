import { Failure } from '../../protocol/failure';
import type { ObjectReport } from '../../protocol/runs';
import type { LoadPlan } from '../read/plan';
import type { RejectedRows } from '../read/rejected-rows';
import { needsStage, STAGE, stagedRows } from '../read/stage';
import type { LastLoad, LoadedColumn } from '../state/tables';
import { columnList, type Column } from '../target/columns';
import { inspectTable, type TargetTable } from '../target/inspect-table';
import { keyColumns } from '../target/keys';
import type { Script } from '../target/script';
import { Comparison } from './comparison';
import { preview, type Merge } from './merge/merge';
import { refuseLostSpellings } from './merge/respell';
import { refuseRepeatedKey } from './merge/version';
import { strategyOf } from './strategies';
import { addKeyIndex, dropOutdatedKey } from './table/indexes';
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
  read(table: string, comparison?: Comparison): Promise<Pick<Merge, 'replaced'>>;
}

export interface Written {
  tableOid: string;
  /** The loaded columns, with the types that they have in the target. */
  stored: Column[];
  since: Map<string, LoadedColumn['since']>;
  lineage: Pick<LastLoad, 'mixedParameters' | 'mixedFilters' | 'fullRunId'>;
}

/** Takes the source's rows into the target table, which it creates or alters as needed. */
export async function writeRows(writing: Writing): Promise<Written> {
  const { plan, existing } = writing;
  const asRead = !needsStage(plan) && strategyOf(plan).keepsRowsAsRead(plan);
  const written = await (!existing && asRead ? copyStraightIn(writing) : stageAndMerge(writing));
  return { ...written, lineage: lineageOf(writing) };
}

/** What a later full load has to know of how the stored rows came to be there. */
function lineageOf({ plan, existing, last, rejects }: Writing): Written['lineage'] {
  if (plan.full || !existing) return { fullRunId: rejects.hasUnknownKeys ? rejects.runId : undefined };
  const mixed = last !== null && last.parameters !== plan.shape.parameters;
  const mixedFilters = (last !== null && last.filter !== plan.shape.filter) || last?.mixedFilters;
  return { mixedParameters: mixed || last?.mixedParameters, mixedFilters, fullRunId: last?.fullRunId };
}

/** A first load that keeps every row as it is read needs no stage. */
async function copyStraightIn(writing: Writing): Promise<Omit<Written, 'lineage'>> {
  const { script, plan, incoming, report } = writing;
  const table = await newTable(writing);
  await writing.read(plan.table);
  report.inserted = report.read - report.rejected;
  const key = keyColumns(plan.key, incoming);
  if (key.length > 0) await refuseRepeatedKey(script, plan, plan.table, key);
  await preview(writing, 'insert', `select ${columnList(incoming)} from ${plan.table}`);
  await addOwnColumns(script, plan, table.columns, strategyOf(plan).ownColumns);
  await addKeyIndex(script, plan, table, key);
  await writeComments(script, plan, table);
  return { tableOid: table.oid, stored: incoming, since: new Map() };
}

/** The table is altered only after the read, so that its readers are not locked out for that long. */
async function stageAndMerge(writing: Writing): Promise<Omit<Written, 'lineage'>> {
  const { script, plan, incoming, existing, last, report } = writing;
  const strategy = strategyOf(plan);
  const comparison = existing && (await Comparison.of(script, plan, existing));
  const { replaced } = await writing.read(STAGE, comparison);

  let table = existing ?? (await newTable(writing));
  let altered: Alterations = { columns: incoming, added: [], renamed: new Map(), warnings: [] };
  if (existing) altered = await followSource(script, plan, existing, incoming, last);
  if (altered.renamed.size > 0) table = await foundTable(writing);
  report.warnings.push(...altered.warnings);
  await addOwnColumns(script, plan, table.columns, strategy.ownColumns);

  const { columns } = altered;
  const key = keyColumns(plan.key, columns);
  await dropOutdatedKey(script, plan, table, key);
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
    absentKeys: comparison?.absentKeys,
  };
  await refuseLostSpellings(merge);
  // Compiling the merge's statements does not pay, and takes minutes for a wide table.
  if (existing) await script.ask('set local jit = off');
  const since = (await strategy.write(merge)) ?? new Map();
  await addKeyIndex(script, plan, table, key);
  await writeComments(script, plan, table);
  return { tableOid: table.oid, stored: columns, since };
}

async function newTable(writing: Writing): Promise<TargetTable> {
  await createTable(writing.script, writing.plan, writing.incoming);
  return { ...(await foundTable(writing)), isNew: true };
}

async function foundTable({ script, plan }: Writing): Promise<TargetTable> {
  const table = await inspectTable(script.session, plan.name);
  if (!table) throw new Failure(`${plan.table} vanished from the target during the load. Load again.`);
  return table;
}
