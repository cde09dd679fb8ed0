/** Runs in Temporal's sandbox, and is replayed from history: it is a bundle of its own, and does no I/O. */
import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  continueAsNew,
  isCancellation,
  proxyActivities,
  sleep,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import {
  REFUSALS,
  type Activities,
  type Lane,
  type OpenStep,
  type Order,
  type Position,
  type StepTask,
  type Trouble,
} from '../temporal/contract';

const BUSY_PAUSE = '5s';
const MOST_ATTEMPTS = 15;

export async function tidemarkBatch(order: Order, from: Position = { step: 0 }): Promise<void> {
  const activities = activitiesFor(order, MOST_ATTEMPTS);
  const runId = order.runId ?? (await claimedRun(order));
  if (runId === undefined) return;
  for (let { step, open } = from; ; step++, open = undefined) {
    const task = { order, runId, step };
    let trouble: Trouble | null;
    try {
      open ??= (await activities.beginStep(task)) ?? undefined;
      trouble = open ? await performUnits(task, open, activities) : null;
    } catch (error) {
      trouble = troubleOf(error);
    }
    if (trouble === null && open?.lanes.some(hasUnits)) {
      await continueAsNew<typeof tidemarkBatch>({ ...order, runId }, { step, open });
    }
    const outcome = await CancellationScope.nonCancellable(() => activities.endStep(task, trouble));
    if (outcome === 'succeeded') return;
    if (outcome === 'next') continue;
    throw ApplicationFailure.nonRetryable(`The run ${outcome}. See "tidemark runs ${runId}".`, outcome);
  }
}

function activitiesFor({ patienceMs }: Order, maximumAttempts: number): Activities {
  return proxyActivities<Activities>({
    // A load takes as long as it takes; its heartbeats show that it is alive.
    startToCloseTimeout: '365d',
    heartbeatTimeout: patienceMs,
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    // Else the worker that ran the workflow would keep the units for itself.
    allowEagerDispatch: false,
    retry: { initialInterval: '1s', backoffCoefficient: 1.5, maximumInterval: '30s', maximumAttempts },
  });
}

/** A slot that comes while its batch runs, or while the target is down, fires afterwards. */
async function claimedRun(order: Order): Promise<string | undefined> {
  // To give up would leave no run to show it, or to restart.
  const activities = activitiesFor(order, Infinity);
  for (;;) {
    const claim = await activities.claimSlot(order, Date.now());
    if (claim !== 'busy') return claim === 'none' ? undefined : claim.runId;
    await sleep(BUSY_PAUSE);
    if (workflowInfo().continueAsNewSuggested) await continueAsNew<typeof tidemarkBatch>(order);
  }
}

/** Leaves units in the lanes once the history is long, which thousands of them would take past Temporal's limit. */
async function performUnits(
  task: StepTask,
  { stepRunId, lanes }: OpenStep,
  activities: Activities,
): Promise<Trouble | null> {
  const { batch, environment, digest } = task.order;
  const shared = { batch, environment, digest, runId: task.runId, step: task.step, stepRunId };
  let trouble: Trouble | null = null;
  const stop = (): void => lanes.forEach((lane) => (lane.next = lane.size));
  const drain = async (lane: Lane, index: number): Promise<void> => {
    while (hasUnits(lane)) {
      try {
        if (!(await activities.performUnit({ ...shared, lane: index, unit: lane.next++ }))) stop();
      } catch (error) {
        const found = troubleOf(error);
        // A unit that ends each worker that it meets is its own problem. Any other trouble awaits the next unit too.
        if (found !== 'silent') stop();
        if (found !== 'silent' && trouble !== 'cancelled') trouble = found;
      }
      if (workflowInfo().continueAsNewSuggested) return;
    }
  };
  await Promise.all(lanes.flatMap((lane, index) => Array.from({ length: lane.width }, () => drain(lane, index))));
  return trouble;
}

function hasUnits({ next, size }: Lane): boolean {
  return next < size;
}

function troubleOf(error: unknown): Trouble {
  if (isCancellation(error) || CancellationScope.current().consideredCancelled) return 'cancelled';
  if (!(error instanceof ActivityFailure)) throw error;
  const { cause } = error;
  if (cause instanceof TimeoutFailure) return 'silent';
  return REFUSALS.find((refusal) => cause instanceof ApplicationFailure && cause.type === refusal) ?? 'unavailable';
}
