import { sourceObjectsIn } from '../../catalog/diagnostic';
import { resolve } from 'node:path';
import type { CatalogObject } from '../../catalog/model';
import { databaseExists } from '../../db/connect';
import type { Session } from '../../db/session';
import { Failure } from '../../protocol/failure';
import type { JobRequests, JobResults, ObjectReport } from '../../protocol/jobs';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import { neverLoaded } from '../levels/readable-table';
import { recoverPromotions, withTemporaryPromotion, type PromotingJob } from '../levels/temporary-promotion';
import { Parameters } from '../load/parameters';
import { Project } from '../project';
import { openRecorder } from '../retry/recorder';
import { retrying } from '../retry/retrying';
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
  file: string;
}

export async function publish(request: JobRequests['publish'], context: JobContext): Promise<JobResults['publish']> {
  const file = resolve(context.folder, request.to);
  const format = formatOf(file, request.raw === true);
  const project = await Project.open(context);
  const object = await findObject(project, request.object, context);
  const run = new Run('publish', project, context);
  const parameters = new Parameters(project, undefined, context.runTime ?? run.report.startedAt);
  const condition = request.where === undefined ? undefined : readCondition(request.where, parameters, object);
  const { read, warnings } = await recorded({ project, context, run }, { object, format, condition, file });
  const { runId, environment, target } = run.report;
  return { runId, status: 'succeeded', environment, target, name: object.name, file, rows: read, warnings };
}

/** A source is asked for its objects only when it has no metadata file yet. */
async function findObject(project: Project, selector: string, context: JobContext): Promise<CatalogObject> {
  const live = new Map(project.saved.metadata);
  const connections = new Connections(context.signal, 'yes', context);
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
  const { context, run } = job;
  const { object } = publication;
  let recorder = await begin(job, object, true);
  // An attempt has a draft and a session of its own, so nothing of a failed one reaches the file.
  const attempt = async (): Promise<ObjectReport> => {
    if (!recorder.usable) {
      await recorder.close();
      recorder = await begin(job, object, false);
    }
    await recoverPromotions(recorder);
    return writeFile({ ...job, recorder }, publication);
  };
  try {
    run.announce([object.name]);
    const report = await retrying({ context, name: object.name }, attempt);
    run.report.objects.push(report);
    return report;
  } catch (error) {
    run.report.objects.push(run.failure(object.name, error));
    throw context.signal.aborted ? new Failure('Stopped. The file was not written.', { cause: error }) : error;
  } finally {
    run.finish();
    await run.recordEnd(recorder);
    await recorder.close();
  }
}

/** Answers with the session that records the run. */
async function begin(
  { project, context, run }: Omit<PromotingJob, 'recorder'>,
  object: CatalogObject,
  firstContact: boolean,
): Promise<Session> {
  const target = project.target();
  // A target is not set up just to say that it holds nothing.
  if (object.level === 'managed' && !databaseExists(target)) throw neverLoaded(object);
  const { recorder } = await openRecorder({ context, target, firstContact }, async (session) => {
    if (object.level === 'managed' && (await stateVersion(session)) === 0) throw neverLoaded(object);
    await session.transaction(async () => {
      await prepareTarget(session, []);
      await recordRunStart(session, run.report);
    });
  });
  return recorder;
}

async function writeFile(job: PromotingJob, { object, format, condition, file }: Publication): Promise<ObjectReport> {
  const started = performance.now();
  const report = objectReport(object.name, 'succeeded');
  report.warnings.push(...(condition?.filter.problems.map(({ message }) => message) ?? []));
  const draft = await Draft.begin(file);
  try {
    await withTemporaryPromotion(job, [object], async ({ session, tables }) => {
      for (const table of tables.values()) {
        const bound = condition && bindCondition(condition, table);
        const { rows, guarded } = await exportRows(session, { table, format, condition: bound }, draft);
        report.read = rows;
        report.warnings.push(...table.warnings, ...(guarded > 0 ? [guardedWarning(guarded)] : []));
      }
    });
    job.context.signal.throwIfAborted();
    await draft.finish();
  } finally {
    await draft.discard();
  }
  return { ...report, seconds: secondsSince(started) };
}

function guardedWarning(count: number): string {
  const cells = count === 1 ? '1 cell' : `${count.toLocaleString('en')} cells`;
  return (
    `${cells} that a spreadsheet would run as a formula got a ' in front. ` +
    'To write the text unchanged, use --raw ("raw: true" in a batch).'
  );
}
