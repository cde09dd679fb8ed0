import type { CatalogObject } from '../../catalog/model/model';
import type { Session } from '../../db/common/session';
import type { Source } from '../../db/common/source';
import { Failure } from '../../protocol/failure';
import { qualifiedName } from '../../sql/quote';
import { refuseHeldDrift } from '../read/held-drift';
import { Parameters } from '../read/parameters';
import { assignDescendants, planLoad, type LoadPlan } from '../read/plan';
import { readInto } from '../read/read-into';
import { RejectedRows } from '../read/rejected-rows';
import { incomingColumns } from '../read/type-overrides';
import { findWork } from '../read/work';
import { objectReport } from '../runtime/reports';
import type { Run } from '../runtime/run';
import { Script } from '../target/script';
import { explainLongKey } from '../write/table/indexes';
import { writeRows, type Writing } from '../write/write-rows';
import { refuseUnmanageable } from './managed-checks';
import { sortKey, type ReadableTable } from './readable-table';

export interface CopyJob {
  /** One that has begun. */
  run: Run;
  /** Values for the objects' own filters. */
  parameters?: Record<string, string | string[]>;
}

/** Loads each object, as its first managed load would, into a temporary table of the session. */
export async function loadCopies(job: CopyJob, session: Session, objects: CatalogObject[]): Promise<ReadableTable[]> {
  const { connections } = job.run;
  try {
    const plans = await planCopies(job, objects);
    const schema = await temporarySchema(session);
    const tables: ReadableTable[] = [];
    for (const [index, planned] of plans.entries()) {
      const table = `tidemark_promoted_${index + 1}`;
      const plan = { ...planned, name: { schema, table }, table: qualifiedName(schema, table) };
      tables.push(
        await connections.sources.use(plan.snapshot.endpoint, (source) => loadCopy(job, session, source, plan)),
      );
    }
    return tables;
  } finally {
    await connections.close();
  }
}

async function planCopies(job: CopyJob, objects: CatalogObject[]): Promise<LoadPlan[]> {
  const { run } = job;
  const { project } = run;
  // By source, since an object's name can hold characters that a selector takes for a pattern.
  const selectors = [...new Set(objects.map(({ source }) => source.name))];
  const work = await findWork(run, { selectors });
  const found = new Map(work.objects.map((each) => [each.object.name, each]));
  const descendants = new Map([...work.analysis.objects.values()].flatMap((all) => [...assignDescendants(all)]));
  const parameters = new Parameters(project, job.parameters, run.time);
  return objects.map(({ name, source }) => {
    const live = found.get(name);
    if (!live) {
      const refusal = [name, source.name].map((about) => work.refused.find((each) => each.name === about)?.error);
      const gone = `It is no longer in the source. Run "tidemark extract ${source.name}".`;
      throw new Failure(`${name} can't be read. ${refusal[0] ?? refusal[1] ?? gone}`);
    }
    const { object, snapshot } = live;
    // The source can have lost its key since the metadata file was written.
    refuseUnmanageable(project, object);
    refuseHeldDrift(object, project.saved.metadata.get(source.name));
    // One reading has no history.
    const mergeStrategy = object.mergeStrategy === 'history' ? 'full' : object.mergeStrategy;
    return planLoad(
      { ...object, mergeStrategy, deletes: undefined },
      snapshot,
      descendants.get(object) ?? [],
      parameters,
      { selectors, full: true },
    );
  });
}

/** A session has such a schema only once it has made a temporary table. */
function temporarySchema(session: Session): Promise<string> {
  return session.transaction(async () => {
    await session.query('create temporary table tidemark_first () on commit drop');
    const { rows } = await session.query('select nspname from pg_namespace where oid = pg_my_temp_schema()');
    return rows[0]?.nspname ?? 'pg_temp';
  });
}

async function loadCopy(job: CopyJob, session: Session, source: Source, plan: LoadPlan): Promise<ReadableTable> {
  const { object } = plan;
  const { name } = object;
  const script = new Script(session);
  const report = objectReport(name, 'succeeded');
  const rejects = RejectedRows.of(job.run.report.runId, plan);
  const progress = job.run.progressOf(object);
  try {
    const { stored } = await session.transaction(async () => {
      const incoming = await incomingColumns(script, plan);
      const read = async (table: string): ReturnType<Writing['read']> => {
        const done = await readInto({ source, script, plan, incoming, rejects, progress }, table);
        refuseRejects(object, rejects);
        progress('merging', done.rows);
        report.warnings.push(...(rejects.count > 0 ? [rejects.describe()] : []), ...done.warnings);
        return { replaced: false, method: 'everything' };
      };
      return writeRows({
        script,
        plan,
        incoming,
        existing: undefined,
        last: null,
        stale: true,
        report,
        rejects,
        read,
      });
    });
    const order = sortKey(object, stored);
    return {
      object,
      table: plan.table,
      present: 'true',
      columns: stored,
      fields: plan.columns.map(({ field }) => field.name),
      withheld: [],
      order,
      warnings: report.warnings,
    };
  } catch (error) {
    throw explainLongKey(error, plan);
  } finally {
    rejects.discard();
  }
}

/** A load's own message points to its stored rejects, and none are stored here. */
function refuseRejects({ rejectionThreshold }: CatalogObject, rejects: RejectedRows): void {
  if (rejects.count <= rejectionThreshold) return;
  throw new Failure(
    `${rejects.describe()} That is more than rejectionThreshold (${rejectionThreshold}). Fix the rows, or raise it.`,
  );
}
