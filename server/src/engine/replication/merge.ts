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
import { recordRunEnd, recordRunStart } from '../state/runs';
import { prepareTarget } from '../state/schema';
import { mergeTable } from './merge-table';
import { recordedMerge } from './recorded-merge';
import { findTables } from './tables';

export async function merge(request: ReplicationRequests['merge'], context: JobContext): Promise<RunReport> {
  const { selectors, dryRun } = request;
  const project = await Project.open(context);
  const target = project.target();
  const run = new Run('merge', project, context);
  if (dryRun) run.report.dryRun = true;
  const connections = new Connections(context.signal, dryRun ? 'in-memory' : 'yes');
  const { runId } = run.report;
  const mergeOne = (table: ReplicatedTable): Promise<ObjectReport> =>
    once(
      { context, name: table.name, runId, target },
      () =>
        connections.targets.use(target, (session) =>
          mergeTable({ project, connections, session, runId, dryRun }, table),
        ),
      (session) => recordedMerge(session, table, runId),
    ).catch((error) => run.failure(table.name, error));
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
    for (const table of tables) {
      run.add(context.signal.aborted ? objectReport(table.name, 'aborted') : await mergeOne(table));
    }
    run.finish();
    if (recorded) await recordRunEnd(recorder, run.report).catch(() => run.recordInHistory());
    return run.report;
  } finally {
    await connections.close();
    await recorder?.close();
  }
}
