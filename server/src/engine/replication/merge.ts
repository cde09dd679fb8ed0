import type { ReplicatedTable } from '../../catalog/replication';
import type { Session } from '../../db/session';
import type { ObjectReport, RunReport } from '../../protocol/jobs';
import type { ReplicationRequests } from '../../protocol/replications';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import { Project } from '../project';
import { once } from '../retry/once';
import { openRecorder } from '../retry/recorder';
import { objectReport, Run } from '../run';
import { recordRunStart } from '../state/runs';
import { prepareTarget } from '../state/schema';
import type { WorkUnit } from '../units';
import { mergeTable } from './merge-table';
import { recordedMerge } from './recorded-merge';
import { findTables } from './tables';

interface Merge {
  project: Project;
  context: JobContext;
  connections: Connections;
  run: Run;
  dryRun?: boolean;
  yes?: boolean;
  /** The time of a backup. */
  now?: Date;
}

export async function merge(request: ReplicationRequests['merge'], context: JobContext): Promise<RunReport> {
  const { selectors, dryRun, yes } = request;
  const project = await Project.open(context);
  const target = project.target();
  const run = new Run('merge', project, context);
  if (dryRun) run.report.dryRun = true;
  const connections = new Connections(context.signal, dryRun ? 'in-memory' : 'yes');
  const job = { project, context, connections, run, dryRun, yes };
  let recorder: Session | undefined;
  try {
    const opened = await openRecorder({ context, target, dryRun }, async (session) => {
      const found = await findTables(project, connections, selectors);
      const recorded = !dryRun && found.tables.length > 0;
      if (recorded) {
        await session.transaction(async () => {
          await prepareTarget(session, []);
          await recordRunStart(session, run.report);
        });
      }
      return { ...found, recorded };
    });
    recorder = opened.recorder;
    const { tables, refused, recorded } = opened.begun;
    run.announce([...refused, ...tables].map(({ name }) => name));
    for (const report of refused) run.add(report);
    if (context.handOver) {
      context.handOver(tables.map((table) => unitOf(project, table, yes)));
      return run.report;
    }
    for (const table of tables) {
      run.add(context.signal.aborted ? objectReport(table.name, 'aborted') : await mergeOne(job, table));
    }
    run.finish();
    if (recorded) await run.recordEnd(recorder);
    else if (!dryRun) await run.recordInHistory();
    return run.report;
  } finally {
    await connections.close();
    await recorder?.close();
  }
}

/** Merges exactly once, whatever becomes of the connection. */
export function mergeOne(
  { project, context, connections, run, ...options }: Merge,
  table: ReplicatedTable,
): Promise<ObjectReport> {
  const { runId } = run.report;
  const target = project.target();
  const lookUp = (session: Session): Promise<ObjectReport | undefined> => recordedMerge(session, table, runId);
  const attempt = async (session: Session): Promise<ObjectReport> =>
    (context.isRepeat ? await lookUp(session) : undefined) ??
    mergeTable({ project, connections, session, runId, ...options }, table);
  const unit = { context, name: table.name, runId, target };
  return once(unit, () => connections.targets.use(target, attempt), lookUp).catch((error) =>
    run.failure(table.name, error),
  );
}

function unitOf(project: Project, table: ReplicatedTable, yes?: boolean): WorkUnit {
  const perform: WorkUnit['perform'] = async (context) => {
    const connections = new Connections(context.signal, 'yes', context);
    const job = { project, context, connections, run: new Run('merge', project, context), yes };
    return { objects: [await mergeOne(job, table).finally(() => connections.close())], error: null };
  };
  return { name: table.name, objects: [table.name], reads: [project.target()], perform };
}
