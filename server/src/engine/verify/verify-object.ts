import type { Session } from '../../db/session';
import type { Source } from '../../db/source';
import type { ObjectReport } from '../../protocol/jobs';
import { keepStoredTypes } from '../drift/file-types';
import { columnList } from '../load/columns';
import { keyColumns } from '../load/keys';
import { incomingColumns } from '../load/overrides';
import { refuseNonTable } from '../load/ownership';
import type { LoadPlan } from '../load/plan';
import type { RejectedRows } from '../load/rejected-rows';
import { Script } from '../load/script';
import { createStage, STAGE } from '../load/stage';
import { inspectTable } from '../load/target-table';
import { transfer } from '../load/transfer';
import type { Progress } from '../progress';
import { objectReport, secondsSince } from '../run';
import { lockTable } from '../state/tables';
import { compareAppended } from './appended';
import { compareByKey } from './by-key';
import { withoutEarlierCopies } from './earlier-copies';
import { compareKeyless } from './keyless';
import { alignSides, type Findings, type Sides } from './sides';
import { describeAbsent, describeDifferences, describeExcessRejects, describeRejects } from './wording';

export interface ObjectVerification {
  plan: LoadPlan;
  source: Source;
  target: Session;
  rejects: RejectedRows;
  progress: Progress;
}

/** Stages the source as a full load would and compares it with the table, in a transaction that is rolled back. */
export async function verifyObject(job: ObjectVerification): Promise<ObjectReport> {
  const { plan, target, progress } = job;
  const started = performance.now();
  const work = async (): Promise<Partial<ObjectReport>> => {
    // A load that committed after the source was read would show its newer rows as differences.
    await lockTable(target, plan.name, () => progress('waiting', 0));
    return examine(job);
  };
  const found = await target.transaction(work, { rollBack: true });
  return {
    ...objectReport(plan.object.name, found.error ? 'failed' : 'succeeded'),
    ...found,
    table: `${plan.name.schema}.${plan.name.table}`,
    seconds: secondsSince(started),
  };
}

async function examine(job: ObjectVerification): Promise<Partial<ObjectReport>> {
  const { source, target, rejects, progress } = job;
  const script = new Script(target);
  const table = await inspectTable(target, job.plan.name);
  const plan = keepStoredTypes(job.plan, table);
  if (!table) return { error: 'It has not been loaded: its table is not in the target. Run "tidemark load".' };
  refuseNonTable(plan, table);
  const incoming = await incomingColumns(script, plan);
  const sides = alignSides(script, plan, table, incoming);
  const { absent, shared } = sides;
  if (shared.length === 0 || absent.some((name) => plan.key.includes(name))) return { error: describeAbsent(absent) };

  await createStage(script, plan);
  const read = await transfer({ source, script, plan, incoming, rejects, progress }, STAGE);
  progress('comparing', read.rows);
  // Compiling a statement over a wide table takes far longer than running it.
  await script.ask('set local jit = off');
  // Nothing analyzes a temporary table but its own session, and the join's plan depends on its size.
  await script.ask(
    `analyze ${STAGE} (${columnList(plan.key.length > 0 ? keyColumns(plan.key, shared) : shared.slice(0, 1))})`,
  );
  const { comparison, problems = [], notes = [] } = await compare(sides, rejects);
  const errors = [...describeDifferences(plan, comparison), ...problems];
  errors.push(...describeExcessRejects(plan, rejects));
  if (absent.length > 0) errors.push(describeAbsent(absent));
  return {
    comparison,
    read: read.rows + rejects.count,
    rejected: rejects.count,
    error: errors.length > 0 ? errors.join(' ') : null,
    warnings: [...describeRejects(rejects, comparison), ...read.warnings, ...notes],
  };
}

async function compare(sides: Sides, rejects: RejectedRows): Promise<Findings> {
  if (sides.plan.object.mergeStrategy === 'append') return compareAppended(sides);
  const compared = await withoutEarlierCopies(sides, rejects);
  return sides.plan.key.length > 0 ? compareByKey(compared, rejects) : compareKeyless(compared);
}
