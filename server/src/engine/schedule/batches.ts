import { nextSlots } from '../../catalog/schedules';
import { batchNamed } from '../batch/batch';
import { executeBatch, unlessRunning, type BatchJob } from '../batch/execute';
import { withHeartbeat } from '../live/heartbeat';
import type { Project } from '../project';
import { claimSlot, timingOf } from '../state/batch-slots';
import { temporalOf } from '../temporal/server';
import type { Duty, Wake } from './duty';
import { dueSlot, latestSlot } from './slots';

/** How soon to look again at a slot whose batch is still running. */
const RETRY_MS = 5000;

/** Fires each batch whose slot has come, or has Temporal do so. */
export function batchDuty(): Duty {
  /** Spares the target a visit until the next slot. The target alone decides what fires. */
  const settled = new Map<string, Date>();
  const running = new Set<string>();
  const registered = new Map<string, string>();

  const visit = async (wake: Wake, name: string): Promise<void> => {
    const { project, now } = wake;
    if (project.catalog.batches.get(name)?.schedule === undefined) return;
    const batch = batchNamed(project, name);
    for (const slot of nextSlots(batch, now, 1)) wake.wakeBy(slot);
    const key = `${name} ${timingOf(batch)}`;
    const known = settled.get(key);
    if (known && !latestSlot(batch, known, now)) return;
    if (running.has(name)) return wake.wakeBy(new Date(now.getTime() + RETRY_MS));
    running.add(name);
    try {
      await withHeartbeat(wake.context, (context) =>
        fire({ project, batch, context }, wake, (until) => settled.set(key, until)),
      );
    } finally {
      running.delete(name);
    }
  };

  return async (wake) => {
    const { project } = wake;
    const server = temporalOf(project);
    if (server) await (await import('../temporal/schedules.js')).registerSchedules(wake, server, registered);
    for (const name of server ? [] : project.catalog.batches.keys()) {
      if (wake.context.signal.aborted) return;
      const visiting = visit(wake, name).catch((error: unknown) => wake.failed(error, name));
      if (usesEmbedded(project)) await visiting;
      else wake.carryOn(visiting);
    }
    // A schedule that cannot be read would otherwise pass for none.
    project.refuseErrors(
      ({ batch }) => batch !== undefined && project.catalog.batches.get(batch)?.schedule === undefined,
    );
  };
}

/** A slot that comes while the batch runs stays unclaimed, and so fires afterwards. */
async function fire(job: BatchJob, wake: Wake, remember: (until: Date) => void): Promise<void> {
  const { batch } = job;
  await unlessRunning(job, async (recorder) => {
    const { slot, until } = await dueSlot(recorder, batch, wake.now);
    if (!slot) return remember(until);
    const runTime = { at: slot.toISOString(), timezone: batch.timezone };
    const claim = (): Promise<void> => claimSlot(recorder, batch, slot);
    wake.ran(await executeBatch(job, recorder, { runTime, claim }));
    remember(slot);
  });
}

/** An embedded database has one session, which two runs cannot use at once. */
function usesEmbedded(project: Project): boolean {
  const isEmbedded = (name: string): boolean => {
    try {
      return project.endpoint(name).kind === 'embedded';
    } catch {
      return false;
    }
  };
  return project.catalog.target === undefined || [...project.catalog.connections.keys()].some(isEmbedded);
}
