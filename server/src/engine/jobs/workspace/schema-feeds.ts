import { withSourceNames } from '../../../catalog/model/target-names';
import { groupBy } from '../../../common/group-by';
import { Failure } from '../../../protocol/failure';
import type { ObjectReport } from '../../../protocol/runs';
import { refuseLostMasks } from '../../masks/lost-masks';
import { RejectedRows } from '../../read/rejected-rows';
import { objectReport, secondsSince } from '../../runtime/reports';
import { inspectTable } from '../../target/inspect-table';
import type { Script } from '../../target/script';
import { designChosenTables } from './chosen-tables';
import { copyFeed, countFeed, type FeedCopy } from './copy-feed';
import { clearDisabledColumns } from './disabled-columns';
import {
  emptyWithheldViews,
  extendFieldHistory,
  followRespeltFields,
  notedMasks,
  readFieldHistory,
  refuseLostFilters,
  refuseMixedMasks,
  type FieldHistory,
} from './field-history';
import type { RowReader } from './loaded-copies';
import { asTooManyTables, leastLocks, requireLockRoom } from './lock-room';
import type { Feed } from './plan-feeds';
import { prescriptFor, type Population } from './population';
import { withHints } from './sandbox-session';
import type { TableDesign } from './structure/design';
import { refuseMissingPrivileges } from './structure/privileges';
import { finishTables, prepareTables } from './structure/sandbox';
import { Subset } from './subset/subset';

/** Opens the sources, in their snapshots, for as long as `use` takes. */
export type WithReaders = (use: (readers: Map<Feed, RowReader>) => Promise<void>) => Promise<void>;

const UNREACHED = 'Nothing in the subset reaches it, so it is empty. To copy all of it, list it under "whole".';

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
  private subset: Subset | undefined;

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

  /** The sandbox's locks are taken before `read` locks anything in a source, and its keys built after that has ended. */
  async fill(script: Script, read: WithReaders, stream: boolean): Promise<void> {
    const { overwrite, schema } = this;
    const { designs, histories } = await this.examine(script);
    await requireLockRoom(script, await leastLocks(script, schema, designs));
    for (const design of designs) {
      const feeds = (this.tables.get(design.name) ?? []).map(({ feed }) => feed);
      await followRespeltFields(script, design, feeds);
    }
    const sandbox = await prepareTables(script, schema, designs, {
      overwrite,
      stream,
      yes: this.job.request.yes === true,
    });
    for (const [name, table] of this.job.request.structureOnly ? [] : sandbox.tables) {
      const feeds = (this.tables.get(name) ?? []).map(({ feed }) => feed);
      const objects = feeds.map(({ object }) => object);
      const history = histories.get(name) ?? new Map<string, string[][]>();
      if (table.own && !overwrite)
        table.warnings.push(...(await clearDisabledColumns(script, table, objects, history)));
      await extendFieldHistory(script, table.design, history, feeds);
    }
    if (!this.job.request.structureOnly) await emptyWithheldViews(script, schema, this.job.withheld ?? []);
    await requireLockRoom(script, [...sandbox.tables.values()].flatMap(({ laterIndexes }) => laterIndexes).length);
    await read(async (readers) => {
      await this.findSubset(script, readers);
      for (const [name, table] of sandbox.tables) {
        await this.copyTable(name, table.deleted, script, readers, (copy) =>
          withHints(script.session, copy.feed.hints.target, () => copyFeed(copy, table, sandbox.streams)),
        );
      }
    });
    for (const { table, message } of await finishTables(script, sandbox)) {
      (this.tables.get(table) ?? this.parts)[0]?.report.warnings.push(message);
    }
  }

  /** Reads the rows and writes none. */
  async count(script: Script, read: WithReaders): Promise<void> {
    const deleted = new Map<string, number>();
    for (const { schema, name, table } of (await this.examine(script)).designs) {
      const existing = this.overwrite ? await inspectTable(script.session, { schema, table: name }) : undefined;
      deleted.set(name, existing?.isTable ? await script.count(table) : 0);
    }
    await read(async (readers) => {
      await this.findSubset(script, readers);
      for (const [name, rows] of deleted) await this.copyTable(name, rows, script, readers, countFeed);
    });
  }

  private async findSubset(script: Script, readers: Map<Feed, RowReader>): Promise<void> {
    if (!this.job.settings.subset || readers.size === 0) return;
    const members = [...readers].map(([feed, source]) => ({ ...feed, source }));
    this.subset = await Subset.find(script, members, ({ object }) => {
      this.current = this.parts.find(({ feed }) => feed.object.name === object.name);
      if (this.current) this.job.run.progressOf(object, this.current.feed.name)('comparing', 0);
    });
    this.current = undefined;
  }

  private get overwrite(): boolean {
    return this.job.settings.writeMode === 'overwrite' && !this.job.request.structureOnly;
  }

  /** Throws for what the sandbox shows to be in the way, and changes nothing. */
  private async examine(script: Script): Promise<{ designs: TableDesign[]; histories: Map<string, FieldHistory> }> {
    const { job, schema, overwrite } = this;
    const designs = await designChosenTables(script, schema, this.feeds);
    // A dry run skips the prescript, and so the role that a real one would take on.
    if (job.request.dryRun && /\b(role|authorization)\b/i.test(prescriptFor(job, 'target', schema) ?? '')) {
      const message = `The privileges for schema "${schema}" were not checked, since its prescript may change the role.`;
      job.context.emit({ type: 'notice', message });
    } else {
      await refuseMissingPrivileges(script, schema, designs, { connection: job.sandbox.name, overwrite });
    }
    const histories = new Map<string, FieldHistory>();
    for (const design of job.request.structureOnly ? [] : designs) {
      const history = await readFieldHistory(script, design);
      for (const { feed } of this.tables.get(design.name) ?? []) {
        refuseLostFilters(feed, history, job.settings);
        refuseLostMasks(withSourceNames(feed.object), notedMasks(history, feed.object), feed.plan.peers);
        if (!overwrite) await refuseMixedMasks(script, design, feed, history);
      }
      histories.set(design.name, history);
    }
    return { designs, histories };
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
      const progress = this.job.run.progressOf(feed.object, feed.name);
      const { reads, warnings = [] } = this.subset?.readsOf(feed.object.name) ?? {};
      report.warnings.push(...warnings, ...(reads?.length === 0 ? [UNREACHED] : []));
      await copy({ ...part, reads, source, script, settings: this.job.settings, progress, checkThreshold });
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
        `Fix the rows, which "tidemark rejects ${feed.object.name}" lists, or raise the threshold.`,
    );
  }

  /** Makes the reports say that the schema was rolled back, and why. */
  fail(cause: unknown): void {
    const { status, error, failure } = this.job.run.failure(
      this.schema,
      asTooManyTables(cause, this.schema, this.tables.size),
    );
    const consequence = `Schema "${this.schema}" was rolled back, because ${this.current?.feed.name} failed.`;
    for (const part of this.parts) {
      const own = !this.current || part === this.current || status === 'aborted';
      Object.assign(part.report, {
        status,
        error: own ? error : consequence,
        inserted: 0,
        deleted: 0,
        warnings: [],
        subset: undefined,
      });
      if (!own) part.report.rolledBack = true;
      if (own && failure) part.report.failure = failure;
      part.report.rejected = part.rejects.count;
    }
  }
}
