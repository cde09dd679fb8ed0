import { groupBy } from '../../catalog/group-by';
import type { Session } from '../../db/session';
import { isTransient } from '../../db/transient';
import { Failure, messageOf } from '../../protocol/failure';
import type { ObjectReport } from '../../protocol/jobs';
import { RejectedRows } from '../load/rejected-rows';
import { Script } from '../load/script';
import { inspectTable } from '../load/target-table';
import { progressOf } from '../progress';
import { settled, type Unit } from '../retry/once';
import { commitSigned, readReceipt, takeReceipt } from '../retry/receipts';
import { retrying } from '../retry/retrying';
import { objectReport, secondsSince } from '../run';
import { lockForTransaction } from '../state/locks';
import { openEnlisted } from '../units';
import { chosenTables } from './chosen-tables';
import { recordCommit, schemaLock, unrecordedCommit } from './completed-schemas';
import { copyFeed, countFeed, type FeedCopy } from './copy-feed';
import type { RowReader } from './loaded-copies';
import type { Feed } from './plan-feeds';
import { prescriptFor, type Population } from './population';
import { forgetPrescript, runSandboxPrescript, withHints } from './sandbox-session';
import { withReaders, type Copies } from './schema-readers';
import { storeSchemaRejects } from './store-rejects';
import { mayStream, StreamRefused } from './stream-rows';
import { finishTables, prepareTables } from './structure/sandbox';

interface Part {
  feed: Feed;
  report: ObjectReport;
  rejects: RejectedRows;
}

/** One schema's population: one transaction of the sandbox, which a failure anywhere rolls back whole. */
export class SchemaPopulation {
  private parts: Part[] = [];
  private tables = new Map<string, Part[]>();
  /** Whose rows are being copied, and so whom a failure is about. */
  private current: Part | undefined;

  constructor(
    private readonly job: Population,
    private readonly schema: string,
    private readonly feeds: Feed[],
  ) {}

  /** Forgets what an earlier try has counted. */
  private startAfresh(): void {
    const { job, schema, feeds } = this;
    for (const { rejects } of this.parts) rejects.discard();
    this.current = undefined;
    this.parts = feeds.map((feed) => ({
      feed,
      report: {
        ...objectReport(feed.name, 'succeeded'),
        table: `${schema}.${feed.table}`,
        filter: feed.shownFilter,
        warnings: [...feed.warnings],
      },
      rejects: RejectedRows.of(job.run.report.runId, feed.plan),
    }));
    this.tables = groupBy(this.parts, ({ feed }) => feed.table);
  }

  /** Adds each feed's report to the run. The rejects go to `recorder`, whether or not the schema commits. */
  async populate(recorder: Session | undefined, copies: Copies | undefined): Promise<void> {
    const { job, schema } = this;
    let committed: ObjectReport[] | undefined;
    try {
      const attempt = async (): Promise<void> => {
        this.startAfresh();
        committed = await unrecordedCommit(job, schema);
        if (committed) return;
        await settled<unknown>(this.unit, () => this.write(copies), this.isStep ? readReceipt : takeReceipt);
        committed = this.parts.map(({ report }) => report);
      };
      await (copies ? attempt() : retrying(this.unit, attempt)).catch((error: unknown) => {
        // Only the caller can open the copies again.
        if (copies && isTransient(error)) throw error;
        this.fail(error);
      });
      if (recorder) await this.storeRejects(recorder);
      for (const { report, rejects } of this.parts) report.rejected = rejects.count;
      // The run's end records them too.
      if (committed && this.isStep) await recordCommit(job, schema, committed).catch(() => undefined);
      for (const report of committed ?? this.parts.map((part) => part.report)) job.run.add(report);
    } finally {
      for (const { rejects } of this.parts) rejects.discard();
    }
  }

  private get isStep(): boolean {
    return this.job.context.parent !== undefined;
  }

  private get unit(): Unit {
    const { context, run, sandbox } = this.job;
    return { context, name: this.schema, runId: run.report.runId, target: sandbox };
  }

  /** The schema's outcome is settled by now, and a failure here must not be taken for its own. */
  private async storeRejects(recorder: Session): Promise<void> {
    const rejects = this.parts.map((part) => part.rejects);
    await storeSchemaRejects(this.job, this.schema, rejects, recorder).catch((error: unknown) => {
      this.job.run.report.error = `The rejects of schema "${this.schema}" could not be stored. ${messageOf(error)}`;
    });
  }

  /** A read cannot be repeated in its snapshot once it is cut short, so the batches start with a new transaction. */
  private async write(copies: Copies | undefined): Promise<void> {
    try {
      await this.transact(copies, mayStream(this.job.settings));
    } catch (error) {
      if (!(error instanceof StreamRefused)) throw error;
      await this.transact(copies, false);
    }
  }

  private async transact(copies: Copies | undefined, stream: boolean): Promise<void> {
    this.startAfresh();
    const { job, schema, parts, feeds } = this;
    const { dryRun, structureOnly } = job.request;
    job.context.signal.throwIfAborted();
    const prescript = dryRun || structureOnly ? undefined : prescriptFor(job, 'target', schema);
    const session = await openEnlisted(
      job.sandbox,
      { signal: job.context.signal, create: dryRun ? 'in-memory' : 'yes' },
      job.context,
    );
    const script = new Script(session);
    const work = async (): Promise<ObjectReport[]> => {
      const wait = (): void =>
        parts.forEach(({ feed }) => progressOf(job.context, feed.object, feed.name)('waiting', 0));
      // Before the snapshots, so that of two runs the later to commit has the newer rows.
      if (!dryRun) await lockForTransaction(session, schemaLock(schema), wait);
      if (prescript !== undefined) await runSandboxPrescript(session, schema, prescript);
      await withReaders(job, schema, feeds, copies, (readers) =>
        dryRun && !structureOnly ? this.count(script, readers) : this.fill(script, readers, stream),
      );
      return parts.map(({ report }) => report);
    };
    try {
      await (dryRun
        ? session.transaction(work, { rollBack: true })
        : commitSigned(session, this.unit, work, { keepReceipt: this.isStep }));
    } finally {
      // Its failure must not be taken for the commit's.
      if (prescript !== undefined) await forgetPrescript(session).catch(() => undefined);
      await session.close();
    }
  }

  private async fill(script: Script, readers: Map<Feed, RowReader>, stream: boolean): Promise<void> {
    const { settings, request } = this.job;
    const overwrite = settings.writeMode === 'overwrite' && !request.structureOnly;
    const chosen = await chosenTables(script, this.feeds);
    const sandbox = await prepareTables(script, this.schema, chosen, { overwrite, stream, yes: request.yes === true });
    for (const [name, table] of sandbox.tables) {
      await this.copyTable(name, table.deleted, script, readers, (copy) =>
        withHints(script.session, copy.feed.hints.target, () => copyFeed(copy, table, sandbox.streams)),
      );
    }
    for (const { table, message } of await finishTables(script, sandbox)) {
      (this.tables.get(table) ?? this.parts)[0]?.report.warnings.push(message);
    }
  }

  private async count(script: Script, readers: Map<Feed, RowReader>): Promise<void> {
    for (const [name, [first]] of this.tables) {
      const plan = this.job.settings.writeMode === 'overwrite' ? first?.feed.plan : undefined;
      const existing = plan && (await inspectTable(script.session, plan.name));
      await this.copyTable(
        name,
        existing?.isTable && plan ? await script.count(plan.table) : 0,
        script,
        readers,
        countFeed,
      );
    }
  }

  private async copyTable(
    name: string,
    deleted: number,
    script: Script,
    readers: Map<Feed, RowReader>,
    copy: (job: FeedCopy) => Promise<void>,
  ): Promise<void> {
    const parts = this.tables.get(name) ?? [];
    for (const part of parts) {
      const { feed, report, rejects } = part;
      const source = readers.get(feed);
      if (!source) continue;
      const started = performance.now();
      this.current = part;
      const checkThreshold = (): void => this.refusePastThreshold(part, parts);
      const progress = progressOf(this.job.context, feed.object, feed.name);
      await copy({ ...part, source, script, settings: this.job.settings, progress, checkThreshold });
      checkThreshold();
      report.read = report.inserted + rejects.count;
      report.rejected = rejects.count;
      report.deleted = part === parts[0] ? deleted : 0;
      report.seconds = secondsSince(started);
      if (rejects.count > 0) report.warnings.push(rejects.describe());
      this.current = undefined;
    }
  }

  private refusePastThreshold({ feed, report, rejects }: Part, sharing: Part[]): void {
    const { rejectionThreshold } = this.job.settings;
    const total = sharing.reduce((sum, part) => sum + part.rejects.count, 0);
    if (total <= rejectionThreshold) return;
    throw new Failure(
      `${rejects.describe()} That makes ${total} for ${report.table}, which is more than rejectionThreshold ` +
        `(${rejectionThreshold}), so schema "${this.schema}" was left as it was. ` +
        `Mend the rows, which "tidemark rejects ${feed.object.name}" lists, or raise the threshold.`,
    );
  }

  private fail(cause: unknown): void {
    const { status, error } = this.job.run.failure(this.schema, cause);
    const consequence = `Schema "${this.schema}" was rolled back, because ${this.current?.feed.name} failed.`;
    for (const part of this.parts) {
      const own = !this.current || part === this.current || status === 'aborted';
      Object.assign(part.report, { status, error: own ? error : consequence, inserted: 0, deleted: 0, warnings: [] });
    }
  }
}
