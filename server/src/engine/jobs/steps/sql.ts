/** A batch's `sql` step: the user's statements, in one transaction that commits once. */
import { resolve } from 'node:path';
import type { StepRequests } from '../../../catalog/model/workspace';
import type { Endpoint } from '../../../db/common/connector';
import { DatabaseFailure } from '../../../db/common/database-failure';
import { leadsTo } from '../../../db/common/same-database';
import type { Session } from '../../../db/common/session';
import { splitScript, type Statement } from '../../../db/postgres/common/script';
import { resetSession } from '../../../db/postgres/common/tuning';
import { capabilitiesOf, isSamePlace } from '../../../db/registry';
import { readText } from '../../../folder/read-folder';
import { Failure, messageOf } from '../../../protocol/failure';
import type { ObjectReport, RunReport } from '../../../protocol/runs';
import { bindScript } from '../../../sql/bind-filter';
import { parseScript } from '../../../sql/parse-filter';
import { Parameters } from '../../read/parameters';
import { commitWithMarker, mayUseMarkers, readMarker, removeMarker } from '../../runtime/commit-markers';
import type { Connections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import { once, type Unit } from '../../runtime/exactly-once';
import { Project } from '../../runtime/project';
import { objectReport, secondsSince } from '../../runtime/reports';
import { withRun, type Run } from '../../runtime/run';
import { secretHider } from '../../runtime/secrets';

type Request = StepRequests['sql'];

const COUNTED: Record<string, 'inserted' | 'updated' | 'deleted'> = {
  insert: 'inserted',
  update: 'updated',
  delete: 'deleted',
};

export async function runSql(request: Request, context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const endpoint = request.connection === undefined ? project.target() : project.endpoint(request.connection);
  return withRun({ kind: 'sql', project, context }, async (run) => {
    const statements = await statementsOf(request, run);
    await refuseSource(run, endpoint);
    await run.begin(() => Promise.resolve(), { firstContact: false });
    run.announce([endpoint.name]);
    const { parentRunId = run.report.runId, stepKey = '' } = run.report;
    // The same for every attempt at this step, by whichever worker.
    const unit: Unit = { context: run.context, runId: parentRunId, name: `sql ${stepKey}`, target: endpoint };
    const markers = [
      unit,
      ...(context.step?.earlier ?? [])
        .filter(({ status }) => status !== 'succeeded')
        .map((it) => ({ ...unit, runId: it.parentRunId ?? '' })),
    ];
    const inSession = <T>(work: (session: Session) => Promise<T>): Promise<T> =>
      run.connections.targets.use(endpoint, work);
    const attempt = (): Promise<ObjectReport> =>
      inSession(async (session) => (await committedBefore(session, markers)) ?? execute(session, unit, statements));
    const report = await once(unit, attempt, readMarker).catch((error: unknown) => run.failure(endpoint.name, error));
    // A parameter can come from a variable.
    report.error &&= (await secretHider(project, context))(report.error);
    run.add(report);
    if (report.status === 'succeeded' && !capabilitiesOf(endpoint).singleSession) {
      // Only the run's recorded end can take the markers' place.
      await run.end();
      await inSession(async (session) => {
        for (const marker of markers) await removeMarker(session, marker);
      }).catch(() => undefined);
    }
    return run.report;
  });
}

/** The catalog's check goes by names. Only the servers can tell that two addresses lead to one database. */
async function refuseSource({ project, connections }: Run, endpoint: Endpoint): Promise<void> {
  const target = project.target();
  if (isSamePlace(endpoint, target)) return;
  for (const { name, connection } of project.catalog.sources.values()) {
    const read = project.usableEndpoint(connection);
    if (read?.kind !== endpoint.kind || isSamePlace(read, target)) continue;
    if (!isSamePlace(endpoint, read) && !(await leadsToSource(connections, endpoint, read))) continue;
    throw new Failure(
      `"${endpoint.name}" leads to the database that the source "${name}" reads, and Tidemark never writes to a source. Name another connection.`,
    );
  }
}

async function leadsToSource(connections: Connections, endpoint: Endpoint, read: Endpoint): Promise<boolean> {
  if (capabilitiesOf(read).singleSession) return false;
  const known = await connections
    .inspect(read, async (source) => ({ server: (await source.describe()).server, identity: await source.identity() }))
    .catch((cause: unknown) => {
      throw new Failure(
        `Nothing was run, since "${endpoint.name}" could not be told from the source's "${read.name}". ${messageOf(cause)}`,
        { cause },
      );
    });
  return connections.targets.use(endpoint, (session) => leadsTo(session, known));
}

async function statementsOf({ text: written, file = '', parameters: given }: Request, run: Run): Promise<Statement[]> {
  const text = written ?? (await readText(resolve(run.project.folder, file)));
  if (text === undefined)
    throw new Failure(`There is no file "${file}". Give "sqlFile" a path from the catalog's folder.`);
  const script = parseScript(text);
  const [problem] = script.problems;
  if (problem)
    throw new Failure(
      `${file || 'The SQL'}, line ${text.slice(0, problem.start).split('\n').length}: ${problem.message}`,
    );
  const parameters = new Parameters(run.project, given, run.time);
  const values = new Map([...parameters.builtIn, ...parameters.chosenFor({ where: script })]);
  return splitScript(bindScript(text, script.parameters, values));
}

/** An attempt whose process ended between the commit and the record of it. */
async function committedBefore(session: Session, markers: Unit[]): Promise<ObjectReport | undefined> {
  for (const marker of markers) {
    if (capabilitiesOf(marker.target).singleSession || !(await mayUseMarkers(session))) break;
    const report = await readMarker<ObjectReport>(session, marker);
    if (report) return { ...report, warnings: ['An earlier attempt had committed it, so it was not run again.'] };
  }
  return undefined;
}

async function execute(session: Session, unit: Unit, statements: Statement[]): Promise<ObjectReport> {
  const started = performance.now();
  const work = async (): Promise<ObjectReport> => {
    const report = objectReport(unit.target.name, 'succeeded');
    await session.query('set local search_path to default');
    for (const { sql, words, line } of statements) {
      const { count } = await session.query(sql, [], { dropRows: true }).catch((error: unknown) => {
        if (!(error instanceof DatabaseFailure) || error.breakdown) throw error;
        const place =
          statements.length > 1 ? ` The statement starts on line ${line}, and all of them were rolled back.` : '';
        throw new DatabaseFailure(error.message + place, error.code, { cause: error });
      });
      const counted = Object.hasOwn(COUNTED, words[0] ?? '') ? COUNTED[words[0] ?? ''] : undefined;
      if (counted) report[counted] += count;
    }
    return { ...report, seconds: secondsSince(started) };
  };
  try {
    return await commitWithMarker(session, unit, work, { keepMarker: true });
  } finally {
    await resetSession((sql) => session.query(sql)).catch(() => undefined);
  }
}
