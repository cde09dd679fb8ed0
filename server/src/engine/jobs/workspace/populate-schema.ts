import { setTimeout as sleep } from 'node:timers/promises';
import { isTransient } from '../../../db/common/database-failure';
import { Failure, messageOf } from '../../../protocol/failure';
import type { ObjectReport } from '../../../protocol/runs';
import type { RejectedRows } from '../../read/rejected-rows';
import { commitWithMarker, readMarker, takeMarker } from '../../runtime/commit-markers';
import { settled, type Unit } from '../../runtime/exactly-once';
import { retrying } from '../../runtime/retry';
import { lockForTransaction } from '../../target/locks';
import { Script } from '../../target/script';
import { recordCommit, schemaLock, unrecordedCommit } from './completed-schemas';
import { ownTypesOf, type Feed } from './plan-feeds';
import { prescriptFor, type Population } from './population';
import { resetSession } from '../../../db/postgres/common/tuning';
import { runSandboxPrescript } from './sandbox-session';
import { SandboxBusy, SandboxWaits } from './sandbox-waits';
import { SchemaFeeds, type WithReaders } from './schema-feeds';
import { withReaders, type Copies } from './schema-readers';
import { mayStream, StreamRefused } from './stream-rows';
import { addNewLabels } from './structure/own-types';

/** Time for whoever has queued behind the locks in a source. */
const BUSY_PAUSE_MS = 1000;

/** One schema's population: one transaction of the sandbox, which a failure anywhere rolls back whole. */
export class SchemaPopulation {
  private latest: SchemaFeeds;
  private readonly waits: SandboxWaits;

  constructor(
    private readonly job: Population,
    private readonly schema: string,
    private readonly feeds: Feed[],
  ) {
    this.latest = new SchemaFeeds(job, schema, feeds);
    this.waits = new SandboxWaits(job, schema, feeds);
  }

  /** Forgets what an earlier try has counted. */
  private startAfresh(): void {
    this.latest.discardRejects();
    this.latest = new SchemaFeeds(this.job, this.schema, this.feeds);
  }

  /** Adds each feed's report to the run. The rejects go to the target, whether or not the schema commits. */
  async populate(copies: Copies | undefined): Promise<void> {
    const { job, schema } = this;
    let committed: ObjectReport[] | undefined;
    try {
      const attempt = async (): Promise<void> => {
        this.startAfresh();
        committed = await unrecordedCommit(job, schema);
        if (committed) return;
        const stale = copies ? (this.feeds[0]?.related ?? []) : [];
        const refusal = [...this.feeds, ...stale].find((feed) => feed.refusal !== undefined)?.refusal;
        if (refusal !== undefined) throw new Failure(refusal);
        await settled<unknown>(this.unit, () => this.write(copies), this.isStep ? readMarker : takeMarker);
        committed = this.latest.reports;
      };
      await (copies ? attempt() : retrying(this.unit, attempt)).catch((error: unknown) => {
        // Only the caller can open the copies again.
        if (copies && isTransient(error)) throw error;
        this.latest.fail(error);
      });
      if (!job.request.dryRun) await this.storeRejects();
      // The run's end records them too.
      if (committed && this.isStep) await recordCommit(job, schema, committed).catch(() => undefined);
      for (const report of committed ?? this.latest.reports) job.run.add(report);
    } finally {
      this.latest.discardRejects();
    }
  }

  private get isStep(): boolean {
    return this.job.context.step !== undefined;
  }

  private get unit(): Unit {
    const { context, run, sandbox } = this.job;
    return { context, name: this.schema, runId: run.report.runId, target: sandbox };
  }

  /** The schema's outcome is settled by now, and a failure here must not be taken for its own. */
  private async storeRejects(): Promise<void> {
    await storeSchemaRejects(this.job, this.schema, this.latest.rejects).catch((error: unknown) => {
      this.job.run.report.error = `The rejects of schema "${this.schema}" could not be stored. ${messageOf(error)}`;
    });
  }

  /** A read cannot be repeated in its snapshot once it is cut short, so the batches start with a new transaction. */
  private async write(copies: Copies | undefined): Promise<void> {
    let stream = mayStream(this.job.settings);
    for (;;) {
      try {
        return await this.transact(copies, stream);
      } catch (error) {
        if (error instanceof StreamRefused) stream = false;
        else if (error instanceof SandboxBusy) await sleep(BUSY_PAUSE_MS);
        else throw error;
      }
    }
  }

  private async transact(copies: Copies | undefined, stream: boolean): Promise<void> {
    this.startAfresh();
    const { job, schema, feeds, latest, waits } = this;
    const { dryRun, structureOnly } = job.request;
    job.context.signal.throwIfAborted();
    const prescript = dryRun || structureOnly ? undefined : prescriptFor(job, 'target', schema);
    const session = await job.run.connections.open(job.sandbox);
    const script = new Script(session);
    const read: WithReaders = (use) =>
      waits.briefly(session, () => withReaders(job, schema, [...feeds, ...(feeds[0]?.related ?? [])], copies, use));
    const steps = async (): Promise<ObjectReport[]> => {
      const wait = (): void => feeds.forEach((feed) => job.run.progressOf(feed.object, feed.name)('waiting', 0));
      // Before the snapshots, so that of two runs the later to commit has the newer rows.
      if (!dryRun) await lockForTransaction(session, schemaLock(schema), wait);
      if (prescript !== undefined) await runSandboxPrescript(session, schema, prescript);
      await (dryRun && !structureOnly ? latest.count(script, read) : latest.fill(script, read, stream));
      return latest.reports;
    };
    const work = (): Promise<ObjectReport[]> => waits.watch(session, steps);
    try {
      if (!dryRun) await addNewLabels(session, schema, feeds.flatMap(ownTypesOf));
      await (dryRun
        ? session.transaction(work, { rollBack: true })
        : commitWithMarker(session, this.unit, work, { keepMarker: this.isStep }));
    } finally {
      // Its failure must not be taken for the commit's.
      if (prescript !== undefined) await resetSession((sql) => session.query(sql)).catch(() => undefined);
      await session.close();
    }
  }
}

/** Stores a schema's rejects in the target once. */
async function storeSchemaRejects(
  { context, project, run }: Population,
  schema: string,
  rejects: RejectedRows[],
): Promise<void> {
  if (rejects.every(({ count }) => count === 0)) return;
  const unit = { context, name: `${schema} (rejects)`, runId: run.report.runId, target: project.target() };
  const attempt = async (): Promise<boolean> => {
    const session = await run.recorder();
    return commitWithMarker(session, unit, async () => {
      for (const rows of rejects) await rows.store(session);
      return true;
    });
  };
  await retrying(unit, () => settled(unit, attempt, takeMarker));
}
