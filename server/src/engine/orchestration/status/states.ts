/** Gives each object, replicated table and batch its state. */
import type { CatalogObject } from '../../../catalog/model/model';
import type { Batch } from '../../../catalog/model/workspace';
import { nextSlots } from '../../../catalog/schema/schedules';
import { spellDuration } from '../../../common/durations';
import type { StatusLine } from '../../../protocol/operations';
import { knownObjects, tableKey } from '../../runtime/known-objects';
import type { Project } from '../../runtime/project';
import type { StoredOutcome } from '../../state/outcomes';
import { undoneBy, type Records } from './records';

/** A scheduler has this long to fire a slot, unless the next one comes first. */
const SLOT_GRACE_MS = 60_000;
export const RUN_KINDS = { object: 'load', replication: 'merge', batch: 'batch' } as const;

export interface Assessed {
  line: StatusLine & { kind: keyof typeof RUN_KINDS };
  /** From when on it is stale, if nothing more happens. One that has failed can be stale too. */
  staleness?: Staleness;
}

interface Staleness {
  from: number;
  why: string;
}

type Latest = Pick<StoredOutcome, 'status' | 'runId' | 'startedAt' | 'error' | 'lastSuccess' | 'read'>;

export function assess(
  project: Project,
  records: Records,
  now: Date,
): { assessed: Assessed[]; known: CatalogObject[] } {
  const { catalog, analysis } = project;
  const results = latestResults(records);
  const known = knownObjects(project, records.owners, records.outcomes);
  const owners = new Map(records.owners.map((owner) => [`${owner.object} ${tableKey(owner)}`, owner]));
  const judge = (
    kind: keyof typeof RUN_KINDS,
    name: string,
    facts: (latest?: Latest) => { rows?: number | null; staleness?: Staleness },
  ): Assessed => {
    const latest = results.get(`${RUN_KINDS[kind]} ${name}`);
    const { rows = null, staleness } = facts(latest);
    const isStale = staleness !== undefined && staleness.from <= now.getTime();
    const state = !latest ? 'never' : latest.status === 'failed' ? 'failed' : isStale ? 'stale' : 'ok';
    const error = state === 'stale' ? staleness?.why : latest?.error;
    return {
      line: {
        name,
        kind,
        state,
        lastSuccess: latest?.lastSuccess ?? null,
        rows,
        error: error ?? null,
        runId: latest?.runId ?? null,
      },
      staleness,
    };
  };

  const objects = known
    .filter(({ enabled }) => enabled)
    .map(({ name, source, table, freshness, level }): Assessed => {
      const owner = owners.get(`${name} ${tableKey({ schema: source.schema, table })}`);
      const judged = judge('object', name, (latest) => ({
        rows: owner?.rows,
        staleness: pastFreshness(latest?.lastSuccess, freshness),
      }));
      const hasSucceeded = judged.line.state === 'ok' || judged.line.state === 'stale';
      if (!hasSucceeded || level !== 'managed' || owner?.isDropped === false) return judged;
      const error = `Its table ${source.schema}.${table} ${owner ? 'is gone from the target' : 'has not been loaded'}. Load it.`;
      return { ...judged, line: { ...judged.line, state: owner ? 'failed' : 'never', rows: null, error } };
    });
  const replicated = [...analysis.replications.values()]
    .flatMap(({ tables }) => tables.filter(({ enabled }) => enabled))
    .map(({ name, freshness }) => {
      const { mergedAt, hasWaiting, rows } = records.replicas.get(name) ?? {};
      // A scheduler does not merge a table for which nothing waits.
      return judge('replication', name, () => ({
        rows,
        staleness: hasWaiting ? pastFreshness(mergedAt?.toISOString(), freshness) : undefined,
      }));
    });
  const batches = [...catalog.batches.values()].map((batch) =>
    judge('batch', batch.name, (latest) => {
      const isRunning = records.alive.some((run) => run.kind === 'batch' && run.batch === batch.name);
      const reasons = [
        pastFreshness(latest?.lastSuccess, batch.freshness),
        latest && !isRunning ? missedSlot(batch, latest) : undefined,
      ];
      return {
        rows: latest?.read,
        staleness: reasons.filter((it) => it !== undefined).sort((a, b) => a.from - b.from)[0],
      };
    }),
  );
  const sources = [...catalog.sources.keys()].flatMap((name) =>
    sourceLine(
      project,
      name,
      known,
      judge('object', name, () => ({})),
    ),
  );
  return { assessed: [...sources, ...objects, ...replicated, ...batches], known };
}

/** A source has a line of its own only where there is something that no object's line could show. */
function sourceLine(project: Project, name: string, known: CatalogObject[], own: Assessed): Assessed[] {
  const unmatched = project.analysis.diagnostics.filter(
    ({ severity, scope }) => severity === 'error' && scope.source === name && scope.objects?.length === 0,
  );
  if (project.saved.metadata.has(name)) {
    return unmatched.length > 0 ? [{ line: { ...own.line, state: 'failed', error: project.describe(unmatched) } }] : [];
  }
  return known.some(({ source }) => source.name === name) ? [] : [own];
}

/** By kind of run and name. A run that lost its process counts as failed, unless a later one has ended. */
function latestResults({ outcomes, dead }: Records): Map<string, Latest> {
  const results = new Map<string, Latest>(outcomes.map((outcome) => [`${outcome.kind} ${outcome.name}`, outcome]));
  for (const run of dead) {
    for (const key of undoneBy(run).map((name) => `${run.kind} ${name}`)) {
      const before = results.get(key) ?? { startedAt: '', lastSuccess: null, read: null };
      if (before.startedAt < run.startedAt)
        results.set(key, { ...before, status: 'failed', runId: run.runId, startedAt: run.startedAt, error: run.error });
    }
  }
  return results;
}

function pastFreshness(lastSuccess: string | null | undefined, freshness: number | undefined): Staleness | undefined {
  if (!lastSuccess || freshness === undefined) return undefined;
  return {
    from: Date.parse(lastSuccess) + freshness * 1000,
    why: `It has had no success within its freshness of ${spellDuration(freshness)}.`,
  };
}

function missedSlot(batch: Batch, { startedAt }: Latest): Staleness | undefined {
  const [slot, next] = nextSlots(batch, new Date(startedAt), 2);
  if (!slot) return undefined;
  const why = `It did not run for its slot at ${slot.toISOString()}. Check that the scheduler is running.`;
  return { from: Math.min(slot.getTime() + SLOT_GRACE_MS, next?.getTime() ?? Infinity), why };
}
