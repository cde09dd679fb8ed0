import type { ReplicatedTable } from '../../catalog/replication';
import { selectReplicatedTables } from '../../catalog/select-replicated';
import type { Session } from '../../db/session';
import { Failure } from '../../protocol/failure';
import type { RunReport } from '../../protocol/jobs';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import { withHeartbeat } from '../live/heartbeat';
import { mergeOne } from '../replication/merge';
import { deployTable } from '../replication/merge-table';
import { dateMerge } from '../replication/statistics';
import { findTables } from '../replication/tables';
import { openRecorder } from '../retry/recorder';
import { retrying } from '../retry/retrying';
import { Run } from '../run';
import { lockKey, unlessLocked } from '../state/locks';
import { recordRunStart } from '../state/runs';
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
  const { tables, refused } = await retrying({ context, name: target.name, firstContact: true }, async () => {
    const found = await findTables(project, connections, []);
    await connections.targets.use(target, (session) => session.transaction(() => prepareTarget(session, [])));
    return found;
  });
  for (const { name, error } of refused) wake.failed(new Failure(error ?? ''), name);
  for (const table of tables.filter(({ name }) => turns.has(name))) {
    if (context.signal.aborted) return;
    const attempt = (): Promise<void> =>
      connections.targets.use(target, (session) =>
        // Held from the decision to the end of the merge, so a second controller leaves the table alone.
        unlessLocked(session, lockKey('controller', table.name), () => visitTable(visit, session, table)),
      );
    await retrying({ context, name: table.name }, attempt).catch((error: unknown) => wake.failed(error, table.name));
  }
}

async function visitTable(visit: Visit, session: Session, table: ReplicatedTable): Promise<void> {
  const { wake, connections, retention } = visit;
  const { now } = wake;
  const tell = (sentences: string[]): void => {
    for (const sentence of sentences) wake.context.emit({ type: 'notice', message: `${table.name}: ${sentence}` });
  };
  // What waits can be counted, and staging cleaned, only once the objects match the catalog and staging's columns.
  const deployed = table.enabled
    ? await deployTable({ project: wake.project, connections, session }, table)
    : undefined;
  tell(deployed?.warnings ?? []);
  if (deployed?.needsMerge || (await isDue(session, table, now))) {
    const status = await withHeartbeat(wake.context, (context) => mergeAsRun(wake, context, table));
    // Staging is not cleaned by settings that are not in force.
    if (deployed?.needsMerge && status !== 'succeeded') return;
  }
  if (!session.usable) return;
  tell(await retention.removeStagingRows(session, table, now));
  tell(await retention.removeRecords(session, table, now));
}

async function mergeAsRun(wake: Wake, context: JobContext, table: ReplicatedTable): Promise<RunReport['status']> {
  const { project, now } = wake;
  const target = project.target();
  // Its own, so that aborting this run leaves the controller's alone.
  const connections = new Connections(context.signal);
  const run = new Run('merge', project, context);
  const { recorder } = await openRecorder({ context, target, firstContact: false }, (session) =>
    recordRunStart(session, run.report),
  );
  try {
    run.announce([table.name]);
    run.add(await mergeOne({ project, context, connections, run, now }, table));
    wake.ran(run.finish());
    await run.recordEnd(recorder);
    const date = (session: Session): Promise<void> => dateMerge(session, table.name, run.report.runId, now);
    if (!context.signal.aborted)
      await retrying({ context, name: table.name }, () => connections.targets.use(target, date));
    return run.report.status;
  } finally {
    await connections.close();
    await recorder.close();
  }
}
