import { groupBy } from '../../catalog/group-by';
import { Failure } from '../../protocol/failure';
import type { ObjectReport } from '../../protocol/jobs';
import { RejectedRows } from '../load/rejected-rows';
import type { Script } from '../load/script';
import { inspectTable } from '../load/target-table';
import { progressOf } from '../progress';
import { objectReport, secondsSince } from '../run';
import { chosenTables } from './chosen-tables';
import { copyFeed, countFeed, type FeedCopy } from './copy-feed';
import type { RowReader } from './loaded-copies';
import type { Feed } from './plan-feeds';
import type { Population } from './population';
import { withHints } from './sandbox-session';
import { finishTables, prepareTables } from './structure/sandbox';

interface Part {
  feed: Feed;
  report: ObjectReport;
  rejects: RejectedRows;
}

/** One try at copying a schema's feeds, table by table, with what it has counted and rejected so far. */
export class SchemaFeeds {
  private readonly parts: Part[];
  private readonly tables: Map<string, Part[]>;
  /** Whose rows are being copied, and so whom a failure is about. */
  private current: Part | undefined;

  constructor(
    private readonly job: Population,
    private readonly schema: string,
    private readonly feeds: Feed[],
  ) {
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

  get reports(): ObjectReport[] {
    return this.parts.map(({ report }) => report);
  }

  get rejects(): RejectedRows[] {
    return this.parts.map(({ rejects }) => rejects);
  }

  discardRejects(): void {
    for (const { rejects } of this.parts) rejects.discard();
  }

  async fill(script: Script, readers: Map<Feed, RowReader>, stream: boolean): Promise<void> {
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

  /** Reads the rows and writes none. */
  async count(script: Script, readers: Map<Feed, RowReader>): Promise<void> {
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

  /** Makes the reports say that the schema was rolled back, and why. */
  fail(cause: unknown): void {
    const { status, error } = this.job.run.failure(this.schema, cause);
    const consequence = `Schema "${this.schema}" was rolled back, because ${this.current?.feed.name} failed.`;
    for (const part of this.parts) {
      const own = !this.current || part === this.current || status === 'aborted';
      Object.assign(part.report, { status, error: own ? error : consequence, inserted: 0, deleted: 0, warnings: [] });
      part.report.rejected = part.rejects.count;
    }
  }
}
