/** Keeps Temporal's schedules as the catalog has them. They then fire whether or not a scheduler runs. */
import type { Client, ScheduleOptions } from '@temporalio/client';
import type { Batch } from '../../../catalog/model/workspace';
import type { Session } from '../../../db/common/session';
import { withSession } from '../../../db/connect';
import type { Project } from '../../runtime/project';
import { retrying } from '../../runtime/retry';
import { prepareTarget } from '../../state/schema';
import { orderFor } from '../batches/order';
import { dueSlot } from '../batches/slots';
import { batchNamed } from '../batches/start';
import { idleQueueNotice, isError, withClient } from '../temporal/client';
import { WORKFLOW } from '../temporal/contract';
import { refuseEmbeddedTarget, type TemporalServer } from '../temporal/server';
import { wakesOf } from './calendars';
import type { Tick } from './tick';

/** `registered` has what this scheduler last gave Temporal, by schedule, and spares it the same again. */
export async function registerSchedules(
  tick: Tick,
  server: TemporalServer,
  registered: Map<string, string>,
): Promise<void> {
  const { project, context } = tick;
  refuseEmbeddedTarget(project);
  const call = <T>(work: (client: Client) => Promise<T>): Promise<T> => withClient(server, project.folder, work);
  const tell = (message: string): void => context.emit({ type: 'notice', message });
  const prefix = ['tidemark', server.taskQueue, project.environment, ''].map(encodeURIComponent).join('/');
  const existing = await call((client) => scheduleIds(client, prefix));
  let anyIsNew = false;
  for (const [name, { schedule }] of project.catalog.batches) {
    const scheduleId = prefix + name;
    const wasListed = existing.delete(scheduleId);
    try {
      // One with a mistake keeps what it has.
      const batch = batchNamed(project, name);
      if (schedule === undefined) {
        if (wasListed) existing.add(scheduleId);
        continue;
      }
      const order = { ...orderFor(project, batch), timing: { schedule, timezone: batch.timezone } };
      const state = JSON.stringify([server.label, order]);
      if (wasListed && registered.get(scheduleId) === state) continue;
      const options: ScheduleOptions = {
        scheduleId,
        spec: wakesOf(batch, tick.now),
        action: {
          type: 'startWorkflow',
          workflowType: WORKFLOW,
          workflowId: scheduleId,
          taskQueue: server.taskQueue,
          args: [order],
        },
        policies: { overlap: 'BUFFER_ONE', catchupWindow: '365 days' },
      };
      // The target learns of the schedule first, and so knows from when its slots count.
      await isDue(tick, project, batch);
      const isPaused = await call((client) => upsert(client, options));
      if (!isPaused && (await isDue(tick, project, batch))) {
        await call((client) => client.schedule.getHandle(scheduleId).trigger('BUFFER_ONE'));
      }
      registered.set(scheduleId, state);
      anyIsNew = true;
      tell(`The batch "${name}" is scheduled on Temporal${isPaused ? ', where it is paused' : ''}.`);
    } catch (error) {
      if (schedule !== undefined) tick.failed(error, name);
    }
  }
  for (const scheduleId of existing) {
    if (await call((client) => remove(client, scheduleId))) {
      tell(`The batch "${scheduleId.slice(prefix.length)}" is no longer scheduled on Temporal.`);
    }
  }
  const notice = anyIsNew && (await call((client) => idleQueueNotice(client, server)));
  if (notice) tell(notice);
}

async function isDue({ context }: Tick, project: Project, batch: Batch): Promise<boolean> {
  const target = project.target();
  const look = async (session: Session): Promise<boolean> => {
    await session.transaction(() => prepareTarget(session, []));
    return (await dueSlot(session, batch, new Date())).slot !== undefined;
  };
  return retrying({ context, name: target.name, firstContact: true }, () => withSession(target, {}, look));
}

async function scheduleIds(client: Client, prefix: string): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const { scheduleId } of client.schedule.list()) if (scheduleId.startsWith(prefix)) ids.add(scheduleId);
  return ids;
}

/** Answers whether someone has paused it, which stays so. */
async function upsert(client: Client, options: ScheduleOptions): Promise<boolean> {
  let isPaused = false;
  await client.schedule.create(options).catch((error: unknown) => {
    if (!isError(error, 'ScheduleAlreadyRunning')) throw error;
    return client.schedule.getHandle(options.scheduleId).update(({ state }) => {
      isPaused = state.paused;
      return { spec: options.spec, action: options.action, policies: options.policies, state };
    });
  });
  return isPaused;
}

/** Temporal's list lags, and can name one that is gone. */
function remove(client: Client, scheduleId: string): Promise<boolean> {
  return client.schedule
    .getHandle(scheduleId)
    .delete()
    .then(
      () => true,
      (error: unknown) => (isError(error, 'ScheduleNotFoundError') ? false : Promise.reject(error)),
    );
}
