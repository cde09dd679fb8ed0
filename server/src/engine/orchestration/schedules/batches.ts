import { nextSlots } from '../../../catalog/schema/schedules';
import { capabilitiesOf } from '../../../db/registry';
import type { Project } from '../../runtime/project';
import { claimSlot, timingOf } from '../../state/batch-slots';
import { dueSlot, latestSlot } from '../batches/slots';
import { batchNamed, type BatchJob } from '../batches/start';
import { executeLocally } from '../executors/local';
import { temporalOf } from '../temporal/server';
import { registerSchedules } from './temporal-schedules';
import type { ScheduledTask, Tick } from './tick';

/** How soon to look again at a slot whose batch is still running. */
const RETRY_MS = 5000;

/** Fires each batch whose slot has come, or has Temporal do so. */
export function batchTask(): ScheduledTask {
  /** Spares the target a visit until the next slot. The target alone decides what fires. */
  const settled = new Map<string, Date>();
  const running = new Set<string>();
  const registered = new Map<string, string>();

  const visit = async (tick: Tick, name: string): Promise<void> => {
    const { project, now } = tick;
    if (project.catalog.batches.get(name)?.schedule === undefined) return;
    const batch = batchNamed(project, name);
    for (const slot of nextSlots(batch, now, 1)) tick.wakeBy(slot);
    const key = `${name} ${timingOf(batch)}`;
    const known = settled.get(key);
    if (known && !latestSlot(batch, known, now)) return;
    if (running.has(name)) return tick.wakeBy(new Date(now.getTime() + RETRY_MS));
    running.add(name);
    try {
      await fire({ project, batch, context: tick.context }, now, (until) => settled.set(key, until));
    } finally {
      running.delete(name);
    }
  };

  return async (tick) => {
    const { project } = tick;
    const server = temporalOf(project);
    if (server) await registerSchedules(tick, server, registered);
    for (const name of server ? [] : project.catalog.batches.keys()) {
      if (tick.context.signal.aborted) return;
      const visiting = visit(tick, name).catch((error: unknown) => tick.failed(error, name, true));
      if (usesEmbedded(project)) await visiting;
      else tick.carryOn(visiting);
    }
    // A schedule that cannot be read would otherwise pass for none.
    project.refuseErrors(
      ({ batch }) => batch !== undefined && project.catalog.batches.get(batch)?.schedule === undefined,
    );
  };
}

/** A slot that comes while the batch runs stays unclaimed, and so fires afterwards. */
async function fire(job: BatchJob, now: Date, remember: (until: Date) => void): Promise<void> {
  const { batch } = job;
  let dealtWith: Date | undefined;
  await executeLocally(job, async (recorder) => {
    const { slot, until } = await dueSlot(recorder, batch, now);
    dealtWith = slot ?? until;
    return (
      slot && {
        runTime: { at: slot.toISOString(), timezone: batch.timezone },
        claim: (session) => claimSlot(session, batch, slot),
      }
    );
  });
  if (dealtWith) remember(dealtWith);
}

/** An embedded database has one session, which two runs cannot use at once. */
function usesEmbedded(project: Project): boolean {
  const endpoints = [...project.catalog.connections.keys()].flatMap((name) => project.usableEndpoint(name) ?? []);
  return project.catalog.target === undefined || endpoints.some((endpoint) => capabilitiesOf(endpoint).singleSession);
}
