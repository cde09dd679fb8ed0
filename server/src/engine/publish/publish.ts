import { sourceObjectsIn } from '../../catalog/diagnostic';
import { resolve } from 'node:path';
import type { CatalogObject } from '../../catalog/model';
import { databaseExists, openSession } from '../../db/connect';
import { Failure } from '../../protocol/failure';
import type { JobRequests, JobResults, ObjectReport } from '../../protocol/jobs';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import { neverLoaded } from '../levels/readable-table';
import { recoverPromotions, withTemporaryPromotion, type PromotingJob } from '../levels/temporary-promotion';
import { Parameters } from '../load/parameters';
import { Project } from '../project';
import { objectReport, Run, secondsSince } from '../run';
import { oneObject, sourcesNamed } from '../selection';
import { recordRunStart } from '../state/runs';
import { prepareTarget, stateVersion } from '../state/schema';
import { surveySource } from '../survey';
import { bindCondition, readCondition, type Condition } from './condition';
import { Draft } from './draft';
import { exportRows } from './export-rows';
import { formatOf, type Format } from './formats';

interface Publication {
  object: CatalogObject;
  format: Format;
  condition?: Condition;
  draft: Draft;
}

export async function publish(request: JobRequests['publish'], context: JobContext): Promise<JobResults['publish']> {
  const file = resolve(context.folder, request.to);
  const format = formatOf(file, request.raw === true);
  const project = await Project.open(context);
  const object = await findObject(project, request.object, context);
  const run = new Run('publish', project, context);
  const parameters = new Parameters(project, undefined, context.runTime ?? run.report.startedAt);
  const condition = request.where === undefined ? undefined : readCondition(request.where, parameters, object);
  const draft = await Draft.begin(file);
  try {
    const { read, warnings } = await recorded({ project, context, run }, { object, format, condition, draft });
    const { runId, environment, target } = run.report;
    return { runId, status: 'succeeded', environment, target, name: object.name, file, rows: read, warnings };
  } finally {
    await draft.discard();
  }
}

/** A source is asked for its objects only when it has no metadata file yet. */
async function findObject(project: Project, selector: string, { signal }: JobContext): Promise<CatalogObject> {
  const live = new Map(project.saved.metadata);
  const connections = new Connections(signal);
  try {
    for (const source of sourcesNamed(project.catalog, [selector])) {
      if (!live.has(source.name)) live.set(source.name, (await surveySource(project, source, connections)).metadata);
    }
  } finally {
    await connections.close();
  }
  const analysis = project.analyseWith(live);
  const object = oneObject(analysis, selector);
  const errors = analysis.diagnostics.filter(
    ({ severity, scope }) =>
      severity === 'error' &&
      (scope.objects ? sourceObjectsIn(scope).includes(object.name) : scope.source === object.source.name),
  );
  if (errors.length > 0) throw new Failure(project.describe(errors));
  if (object.enabled) return object;
  throw new Failure(`${object.name} is disabled. To publish it, give it an entry under "objects" that is enabled.`);
}

async function recorded(job: Omit<PromotingJob, 'recorder'>, publication: Publication): Promise<ObjectReport> {
  const { project, context, run } = job;
  const { object } = publication;
  const target = project.target();
  // A target is not set up just to say that it holds nothing.
  if (object.level === 'managed' && !databaseExists(target)) throw neverLoaded(object);
  const recorder = await openSession(target, { create: 'yes' });
  try {
    if (object.level === 'managed' && (await stateVersion(recorder)) === 0) throw neverLoaded(object);
    await recorder.transaction(async () => {
      await prepareTarget(recorder, []);
      await recordRunStart(recorder, run.report);
    });
    run.announce([object.name]);
    try {
      await recoverPromotions(recorder);
      const report = await writeFile({ ...job, recorder }, publication);
      run.report.objects.push(report);
      return report;
    } catch (error) {
      run.report.objects.push(run.failure(object.name, error));
      throw context.signal.aborted ? new Failure('Stopped. The file was not written.', { cause: error }) : error;
    } finally {
      run.finish();
      await run.recordEnd(recorder);
    }
  } finally {
    await recorder.close();
  }
}

async function writeFile(job: PromotingJob, { object, format, condition, draft }: Publication): Promise<ObjectReport> {
  const started = performance.now();
  const report = objectReport(object.name, 'succeeded');
  report.warnings.push(...(condition?.filter.problems.map(({ message }) => message) ?? []));
  await withTemporaryPromotion(job, [object], async ({ session, tables }) => {
    for (const table of tables.values()) {
      report.warnings.push(...table.warnings);
      const bound = condition && bindCondition(condition, table);
      report.read = await exportRows(session, { table, format, condition: bound }, draft);
    }
  });
  job.context.signal.throwIfAborted();
  await draft.finish();
  return { ...report, seconds: secondsSince(started) };
}
