import { openSession } from '../../db/connect';
import type { RunReport } from '../../protocol/jobs';
import type { ReplicationRequests } from '../../protocol/replications';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import { Project } from '../project';
import { objectReport, Run } from '../run';
import { recordRunEnd, recordRunStart } from '../state/runs';
import { prepareTarget } from '../state/schema';
import { mergeTable } from './merge-table';
import { findTables } from './tables';

export async function merge(request: ReplicationRequests['merge'], context: JobContext): Promise<RunReport> {
  const { selectors, dryRun } = request;
  const project = await Project.open(context);
  const target = project.target();
  const run = new Run('merge', project, context);
  if (dryRun) run.report.dryRun = true;
  const create = dryRun ? 'in-memory' : 'yes';
  const connections = new Connections(context.signal, create);
  // It has no signal, since it must outlive an abort in order to record it.
  const recorder = await openSession(target, { create });
  try {
    const { tables, refused } = await findTables(project, connections, selectors);
    run.announce([...refused, ...tables].map(({ name }) => name));
    for (const report of refused) run.add(report);
    const recorded = !dryRun && tables.length > 0;
    if (recorded) {
      await recorder.transaction(async () => {
        await prepareTarget(recorder, []);
        await recordRunStart(recorder, run.report);
      });
    }
    for (const table of tables) {
      const report = context.signal.aborted
        ? objectReport(table.name, 'aborted')
        : await connections.targets
            .use(target, (session) =>
              mergeTable({ project, connections, session, runId: run.report.runId, dryRun }, table),
            )
            .catch((error) => run.failure(table.name, error));
      run.add(report);
    }
    run.finish();
    if (recorded) await recordRunEnd(recorder, run.report).catch(() => run.recordInHistory());
    return run.report;
  } finally {
    await connections.close();
    await recorder.close();
  }
}
