import type { ReplicatedTable } from '../../catalog/replication';
import { selectReplicatedTables } from '../../catalog/select-replicated';
import { openSession } from '../../db/connect';
import type { Session } from '../../db/session';
import { Failure } from '../../protocol/failure';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import { withHeartbeat } from '../live/heartbeat';
import { deployTable, mergeTable } from '../replication/merge-table';
import { dateMerge } from '../replication/statistics';
import { findTables } from '../replication/tables';
import { Run } from '../run';
import { lockKey, unlessLocked } from '../state/locks';
import { recordRunEnd, recordRunStart } from '../state/runs';
import { prepareTarget } from '../state/schema';
import { isDue } from './due';
import type { Duty, Wake } from './duty';
import { Retention } from './retention';

interface Visit {
  wake: Wake;
  connections: Connections;
  retention: Retention;
}

/** The controller: it looks at each replicated table once in that table's `controllerPeriod`. */
export function replicationDuty(): Duty {
  const visited = new Map<string, number>();
  const retention = new Retention();
  return async (wake) => {
    const { now } = wake;
    const turns = new Set<string>();
    for (const { name, controllerPeriod } of selectReplicatedTables(wake.project.analysis, [])) {
      const period = controllerPeriod * 1000;
      let last = visited.get(name) ?? -Infinity;
      // The clock can have been set back.
      if (Math.abs(now.getTime() - last) >= period) {
        last = now.getTime();
        visited.set(name, last);
        turns.add(name);
      }
      wake.wakeBy(new Date(last + period));
    }
    if (turns.size === 0) return wake.project.refuseErrors(({ replication }) => replication !== undefined);
    const connections = new Connections(wake.context.signal);
    try {
      await visitAll({ wake, connections, retention }, turns);
    } finally {
      await connections.close();
    }
  };
}

async function visitAll(visit: Visit, turns: Set<string>): Promise<void> {
  const { wake, connections } = visit;
  const { project, context } = wake;
  const target = project.target();
  const { tables, refused } = await findTables(project, connections, []);
  await connections.targets.use(target, (session) => session.transaction(() => prepareTarget(session, [])));
  for (const { name, error } of refused) wake.failed(new Failure(error ?? ''), name);
  for (const table of tables.filter(({ name }) => turns.has(name))) {
    if (context.signal.aborted) return;
    await connections.targets
      .use(target, (session) =>
        // Held from the decision to the end of the merge, so a second controller leaves the table alone.
        unlessLocked(session, lockKey('controller', table.name), () => visitTable(visit, session, table)),
      )
      .catch((error: unknown) => wake.failed(error, table.name));
  }
}

async function visitTable(visit: Visit, session: Session, table: ReplicatedTable): Promise<void> {
  const { wake, connections, retention } = visit;
  const { now } = wake;
  const tell = (sentences: string[]): void => {
    for (const sentence of sentences) wake.context.emit({ type: 'notice', message: `${table.name}: ${sentence}` });
  };
  // What waits can be counted, and staging cleaned, only once the objects match the catalog and staging's columns.
  if (table.enabled) tell(await deployTable({ project: wake.project, connections, session }, table));
  if (await isDue(session, table, now))
    await withHeartbeat(wake.context, (context) => mergeAsRun(wake, context, table));
  if (!session.usable) return;
  tell(await retention.removeStagingRows(session, table, now));
  tell(await retention.removeRecords(session, table, now));
}

async function mergeAsRun(wake: Wake, context: JobContext, table: ReplicatedTable): Promise<void> {
  const { project, now } = wake;
  // Its own, so that aborting this run leaves the controller's alone.
  const connections = new Connections(context.signal);
  const run = new Run('merge', project, context);
  const { runId } = run.report;
  // It has no signal, since it must outlive an abort in order to record it.
  const recorder = await openSession(project.target());
  try {
    await recordRunStart(recorder, run.report);
    run.announce([table.name]);
    const merging = connections.targets.use(project.target(), (session) =>
      mergeTable({ project, connections, session, runId, now }, table),
    );
    run.add(await merging.catch((error: unknown) => run.failure(table.name, error)));
    wake.ran(run.finish());
    await recordRunEnd(recorder, run.report).catch(() => run.recordInHistory());
    await dateMerge(recorder, table.name, runId, now);
  } finally {
    await connections.close();
    await recorder.close();
  }
}
