import type { Session } from '../../../db/common/session';
import type { Source } from '../../../db/common/source';
import type { ObjectReport } from '../../../protocol/runs';
import { refuseOtherMasks } from '../../masks/stored-masks';
import { keepHashOrder, keepStoredTypes, type LoadPlan } from '../../read/plan';
import { readInto } from '../../read/read-into';
import type { RejectedRows } from '../../read/rejected-rows';
import { STAGE } from '../../read/stage';
import { incomingColumns } from '../../read/type-overrides';
import { objectReport, secondsSince } from '../../runtime/reports';
import type { Progress } from '../../runtime/run';
import { refuseOtherTableName } from '../../state/former-table';
import { refuseOtherNames } from '../../state/held-columns';
import { stateVersion } from '../../state/schema';
import { endColumnOf, lockTable, NO_STATE, readTableState } from '../../state/tables';
import { asLastLoaded } from '../../state/unfilled-columns';
import { columnList } from '../../target/columns';
import { inspectTable } from '../../target/inspect-table';
import { keyColumns } from '../../target/keys';
import { Script } from '../../target/script';
import { refuseNonTable } from '../../write/ownership';
import { strategyNameOf, type StrategyName } from '../../write/strategies';
import { compareAppended } from './appended';
import { ChangedRows } from './changed-rows';
import { compareByKey, compareKeyless, withoutEarlierCopies } from './comparisons';
import { comparisonInOrder, withoutSameRows } from './in-order';
import { alignSides, type Findings, type Sides } from './sides';
import { unsettledOf } from './unsettled';
import {
  describeAbsent,
  describeDifferences,
  describeExcessRejects,
  describeMiscount,
  describeNoEvidence,
  describeRejects,
  describeUnsettled,
} from './wording';

export interface ObjectVerification {
  plan: LoadPlan;
  source: Source;
  target: Session;
  rejects: RejectedRows;
  /** Leaves out what has changed in the source since the last load. */
  settled: boolean;
  progress: Progress;
}

/** Reads the source as a full load would and compares it with the table, in a transaction that is rolled back. */
export async function verifyObject(job: ObjectVerification): Promise<ObjectReport> {
  const { plan, target, progress } = job;
  const started = performance.now();
  const work = (inOrder: boolean) => async (): Promise<Partial<ObjectReport> | undefined> => {
    job.rejects.reset();
    // A load that committed after the source was read would show its newer rows as differences.
    await lockTable(target, plan.name, () => progress('waiting', 0));
    return examine(job, inOrder);
  };
  let found: Partial<ObjectReport> | undefined;
  for (let inOrder = true; !found; inOrder = false) found = await target.transaction(work(inOrder), { rollBack: true });
  return {
    ...objectReport(plan.object.name, found.error ? 'failed' : 'succeeded'),
    ...found,
    table: `${plan.name.schema}.${plan.name.table}`,
    seconds: secondsSince(started),
  };
}

/** Answers with nothing where a comparison in order turns out not to be enough, so that every row has to be staged. */
async function examine(job: ObjectVerification, inOrder: boolean): Promise<Partial<ObjectReport> | undefined> {
  const { source, target, rejects, progress } = job;
  const script = new Script(target);
  const inspected = await inspectTable(target, job.plan.name);
  if (!inspected) await refuseOtherTableName(target, job.plan.object);
  if (!inspected)
    return {
      error: 'It has not been loaded: its table is not in the target.',
      failure: { code: 'load-needed', object: job.plan.object.name },
    };
  refuseNonTable(job.plan, inspected);
  const state = (await stateVersion(target)) > 0 ? await readTableState(target, job.plan.name) : NO_STATE;
  const { lastLoad } = state;
  const table = asLastLoaded(inspected, lastLoad);
  const plan = keepHashOrder(keepStoredTypes(job.plan, table), lastLoad);
  if (lastLoad) {
    refuseOtherNames(plan.object, lastLoad);
    const stored = plan.columns.map(({ name }) => name).filter((name) => table.columns.some((it) => it.name === name));
    refuseOtherMasks(plan.object, stored, lastLoad.masks, plan.shape.masks);
  }
  const incoming = await incomingColumns(script, plan);
  const whole = alignSides(script, plan, table, incoming, endColumnOf(lastLoad, table));
  const { absent, shared } = whole;
  if (shared.length === 0 || absent.some((name) => plan.key.includes(name))) return { error: describeAbsent(absent) };

  const reading = { source, script, plan, incoming, rejects, progress };
  const changes = job.settled ? await ChangedRows.begin(reading, state, table) : undefined;
  // Compiling a statement over a wide table takes far longer than running it.
  await script.ask('set local jit = off');
  const walk = inOrder ? await comparisonInOrder(whole) : undefined;
  const read = await readInto({ ...reading, comparison: walk, ...(changes instanceof ChangedRows && changes.hooks) });
  progress('comparing', read.rows);
  // Nothing analyzes a temporary table but its own session, and the join's plan depends on its size.
  await script.ask(
    `analyze ${STAGE} (${columnList(plan.key.length > 0 ? keyColumns(plan.key, shared) : shared.slice(0, 1))})`,
  );
  const sides = walk?.sameRows === undefined ? whole : await withoutSameRows(whole, walk.sameRows, read, rejects);
  if (!sides) return undefined;
  const evidence = changes instanceof ChangedRows ? await changes.finish() : changes;
  const unsettled = evidence && 'by' in evidence ? await unsettledOf(sides, evidence) : undefined;
  const compare = COMPARISONS[strategyNameOf(plan)];
  const { comparison, problems = [], notes = [] } = await compare({ ...sides, unsettled }, rejects);
  if (evidence) {
    comparison.unsettled ??= 0;
    notes.push(...('by' in evidence ? describeUnsettled(plan, evidence, comparison) : [describeNoEvidence(evidence)]));
    problems.push(...describeMiscount(lastLoad?.mirror, comparison));
  }
  const differences = describeDifferences(plan, comparison);
  const errors = [...differences, ...problems];
  const needsFullLoad = problems.length > 0 || (differences.length > 0 && !plan.full);
  errors.push(...describeExcessRejects(plan, rejects));
  if (absent.length > 0) errors.push(describeAbsent(absent));
  return {
    comparison,
    read: read.rows + rejects.count,
    rejected: rejects.count,
    error: errors.length > 0 ? errors.join(' ') : null,
    ...(needsFullLoad && { failure: { code: 'full-load-needed', object: plan.object.name } }),
    warnings: [...describeRejects(rejects, comparison), ...read.warnings, ...notes],
  };
}

/** Each way of writing a table promises something else of it. */
const COMPARISONS: Record<StrategyName, (sides: Sides, rejects: RejectedRows) => Promise<Findings>> = {
  upsert: async (sides, rejects) => compareByKey(await withoutEarlierCopies(sides, rejects), rejects),
  replace: async (sides, rejects) => compareKeyless(await withoutEarlierCopies(sides, rejects)),
  append: compareAppended,
  history: async (sides, rejects) => compareByKey(await withoutEarlierCopies(sides, rejects), rejects),
};
