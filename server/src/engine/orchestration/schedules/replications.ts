import type { ReplicatedTable } from '../../../catalog/model/replication';
import { selectReplicatedTables } from '../../../catalog/replications/select-replicated';
import type { Session } from '../../../db/common/session';
import { Failure } from '../../../protocol/failure';
import type { RunReport } from '../../../protocol/runs';
import { findTables, mergeUnit } from '../../jobs/replication/merge';
import { deployTable } from '../../jobs/replication/merge-table';
import { isDue, Retention } from '../../jobs/replication/retention';
import { dateMerge } from '../../jobs/replication/statistics';
import { withConnections, type Connections } from '../../runtime/connections';
import { retrying } from '../../runtime/retry';
import { withRun } from '../../runtime/run';
import { prepareTarget } from '../../state/schema';
import { lockKey, unlessLocked } from '../../target/locks';
import type { ScheduledTask, Tick } from './tick';

interface Visit {
  tick: Tick;
  connections: Connections;
  retention: Retention;
}

/** The controller: it looks at each replicated table once in that table's `controllerPeriod`. */
export function replicationTask(): ScheduledTask {
  const visited = new Map<string, number>();
  const retention = new Retention();
  return async (tick) => {
    const { now } = tick;
    const turns = new Set<string>();
    for (const { name, controllerPeriod } of selectReplicatedTables(tick.project.analysis, [])) {
      const period = controllerPeriod * 1000;
      let last = visited.get(name) ?? -Infinity;
      // The clock can have been set back.
      if (Math.abs(now.getTime() - last) >= period) {
        last = now.getTime();
        visited.set(name, last);
        turns.add(name);
      }
      tick.wakeBy(new Date(last + period));
    }
    if (turns.size === 0) return tick.project.refuseErrors(({ replication }) => replication !== undefined);
    await withConnections(tick.context, 'yes', (connections) => visitAll({ tick, connections, retention }, turns));
  };
}

async function visitAll(visit: Visit, turns: Set<string>): Promise<void> {
  const { tick, connections } = visit;
  const { project, context } = tick;
  const target = project.target();
  const { tables, refused } = await retrying({ context, name: target.name, firstContact: true }, async () => {
    const found = await findTables(project, connections, []);
    await connections.targets.use(target, (session) => session.transaction(() => prepareTarget(session, [])));
    return found;
  });
  for (const { name, error } of refused) tick.failed(new Failure(error ?? ''), name);
  for (const table of tables.filter(({ name }) => turns.has(name))) {
    if (context.signal.aborted) return;
    const attempt = (): Promise<void> =>
      connections.targets.use(target, (session) =>
        // Held from the decision to the end of the merge, so a second controller leaves the table alone.
        unlessLocked(session, lockKey('controller', table.name), () => visitTable(visit, session, table)),
      );
    await retrying({ context, name: table.name }, attempt).catch((error: unknown) => tick.failed(error, table.name));
  }
}

async function visitTable(visit: Visit, session: Session, table: ReplicatedTable): Promise<void> {
  const { tick, connections, retention } = visit;
  const { now } = tick;
  const tell = (sentences: string[]): void => {
    for (const sentence of sentences) tick.context.emit({ type: 'notice', message: `${table.name}: ${sentence}` });
  };
  // What waits can be counted, and staging cleaned, only once the objects match the catalog and staging's columns.
  const deployed = table.enabled
    ? await deployTable({ project: tick.project, connections, session }, table)
    : undefined;
  tell(deployed?.warnings ?? []);
  if (deployed?.needsMerge || (await isDue(session, table, now))) {
    const { status } = await mergeAsRun(tick, table);
    // Staging is not cleaned by settings that are not in force.
    if (deployed?.needsMerge && status !== 'succeeded') return;
  }
  if (!session.usable) return;
  tell(await retention.removeStagingRows(session, table, now));
  tell(await retention.removeRecords(session, table, now));
}

function mergeAsRun({ project, context: outer, now }: Tick, table: ReplicatedTable): Promise<RunReport> {
  return withRun({ kind: 'merge', project, context: outer }, async (run) => {
    const { context, connections, report } = run;
    await run.begin(() => Promise.resolve(), { firstContact: false });
    run.announce([table.name]);
    await mergeUnit(project, table, { now }).perform(run);
    const date = (): Promise<void> =>
      connections.targets.use(project.target(), (session) => dateMerge(session, table.name, report.runId, now));
    if (!context.signal.aborted) await retrying({ context, name: table.name }, date);
    return report;
  });
}
