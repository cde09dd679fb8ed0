import type { CatalogObject } from '../../catalog/model';
import type { Session } from '../../db/session';
import type { Source } from '../../db/source';
import { Failure } from '../../protocol/failure';
import { qualifiedName } from '../../sql/quote';
import { Connections } from '../connections';
import { refuseHeldDrift } from '../load/held-drift';
import { assignDescendants } from '../load/inheritance';
import { explainLongKey } from '../load/keys';
import { incomingColumns } from '../load/overrides';
import { Parameters } from '../load/parameters';
import { planLoad, type LoadPlan } from '../load/plan';
import { RejectedRows } from '../load/rejected-rows';
import { Script } from '../load/script';
import { transfer } from '../load/transfer';
import { writeRows } from '../load/write-rows';
import { progressOf } from '../progress';
import { refuseUnmanageable } from './managed-checks';
import { sortKey, type ReadableTable } from './readable-table';
import { objectReport } from '../run';
import { findWork } from '../work';
import type { PromotingJob } from './temporary-promotion';

/** Loads each object, as its first managed load would, into a temporary table of the session. */
export async function loadCopies(
  job: PromotingJob,
  session: Session,
  objects: CatalogObject[],
): Promise<ReadableTable[]> {
  const connections = new Connections(job.context.signal, 'yes', job.context);
  try {
    const plans = await planCopies(job, connections, objects);
    const schema = await temporarySchema(session);
    const tables: ReadableTable[] = [];
    for (const [index, planned] of plans.entries()) {
      const table = `tidemark_promoted_${index + 1}`;
      const plan = { ...planned, name: { schema, table }, table: qualifiedName(schema, table) };
      tables.push(
        await connections.sources.use(plan.survey.endpoint, (source) => loadCopy(job, session, source, plan)),
      );
    }
    return tables;
  } finally {
    await connections.close();
  }
}

async function planCopies(job: PromotingJob, connections: Connections, objects: CatalogObject[]): Promise<LoadPlan[]> {
  const { project, run } = job;
  // By source, since an object's name can hold characters that a selector takes for a pattern.
  const selectors = [...new Set(objects.map(({ source }) => source.name))];
  const work = await findWork(project, { selectors }, connections, run);
  const found = new Map(work.objects.map((each) => [each.object.name, each]));
  const descendants = new Map([...work.analysis.objects.values()].flatMap((all) => [...assignDescendants(all)]));
  const parameters = new Parameters(project, job.parameters, job.context.runTime ?? run.report.startedAt);
  return objects.map(({ name, source }) => {
    const live = found.get(name);
    if (!live) {
      const refusal = [name, source.name].map((about) => work.refused.find((each) => each.name === about)?.error);
      const gone = `It is no longer in the source. Run "tidemark extract ${source.name}".`;
      throw new Failure(`${name} can't be read. ${refusal[0] ?? refusal[1] ?? gone}`);
    }
    const { object, survey } = live;
    // The source can have lost its key since the metadata file was written.
    refuseUnmanageable(project, object);
    refuseHeldDrift(object, project.saved.metadata.get(source.name));
    return planLoad(object, survey, descendants.get(object) ?? [], parameters, { selectors, full: true });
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

async function loadCopy(job: PromotingJob, session: Session, source: Source, plan: LoadPlan): Promise<ReadableTable> {
  const { object } = plan;
  const { name } = object;
  const script = new Script(session);
  const report = objectReport(name, 'succeeded');
  const rejects = RejectedRows.of(job.run.report.runId, plan);
  const progress = progressOf(job.context, object);
  try {
    const { stored } = await session.transaction(async () => {
      const incoming = await incomingColumns(script, plan);
      const readInto = async (table: string): Promise<{ replaced: boolean }> => {
        const done = await transfer({ source, script, plan, incoming, rejects, progress }, table);
        refuseRejects(object, rejects);
        progress('merging', done.rows);
        report.warnings.push(...(rejects.count > 0 ? [rejects.describe()] : []), ...done.warnings);
        return { replaced: false };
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
        readInto,
      });
    });
    const order = sortKey(object, stored);
    return { object, table: plan.table, columns: stored, withheld: [], order, warnings: report.warnings };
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
    `${rejects.describe()} That is more than rejectionThreshold (${rejectionThreshold}). Mend the rows, or raise it.`,
  );
}
