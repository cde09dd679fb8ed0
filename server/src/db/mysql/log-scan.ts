/** Deals the log's events out to the objects that follow it, and finds where the next read starts. */
import { EVENT, type LogEvent } from './log-events';
import type { Follower, RowsReader } from './log-follower';
import type { Horizon } from './log-horizon';
import { earliest } from './log-place';
import type { Mark, Position } from './log-position';
import type { Decoded } from './log-replica';
import { ROW_LAYOUTS, rowChanges, tableIdOf } from './log-row-images';
import type { LogServer } from './log-server';
import { effectOf, xidOf } from './log-statements';
import { tableMapOf, type Column } from './log-table-map';

type Stop = Omit<Position, 'source'>;
type EventWith<Field extends string> = Extract<Decoded, Record<Field, unknown>>;

/** With a GTID, a tagged one, none, and MariaDB's. */
const [GTIDS, OTHER_STARTS] = [
  [33, 42],
  [34, 162],
];
const QUERIES = [2, 165];
const XA_PREPARE = 38;
const LOAD_DATA = 18;
/** Commits, a statement's variables and text, heartbeats, checkpoints and lists of ids. */
const WITHOUT_CHANGES = [3, 5, 9, 11, 13, 14, 16, 17, 27, 28, 29, 35, 36, 37, 41, 160, 161, 163, 164];
const AS_STATEMENT = "a session logged a change as a statement, with a `binlog_format` of its own that isn't ROW";

/** A file is not the one of that name that a position was in. */
export class OtherFile extends Error {
  constructor(readonly mark: Mark) {
    super('The binary log was reset.');
  }
}

export class Scan {
  private created = 0;
  private hasSeenXa = false;
  /** Of the present transaction. */
  private start: Stop | undefined;
  private firstUnseen: Stop | undefined;
  /** The last few transactions. */
  private readonly recent: Stop[] = [];
  private readonly prepared = new Map<string, Mark>();
  private readonly tables = new Map<number, { columns: Column[]; wanted: Set<number>; readers: RowsReader[] }>();
  /** By the key of a table, who has use for its rows. */
  private readonly interested = new Map<string, [Follower, (columns?: Column[]) => RowsReader | undefined][]>();

  constructor(
    private readonly server: LogServer,
    private readonly horizon: Horizon,
    private readonly followers: Follower[],
  ) {
    for (const follower of followers) {
      for (const ancestor of [undefined, ...follower.ancestors]) {
        const { database, table } = ancestor ?? follower.name;
        const key = server.tableKey(database, table);
        const reader = (columns?: Column[]): RowsReader | undefined =>
          ancestor ? follower.ancestorRows(ancestor, columns) : follower.ownRows(columns);
        this.interested.set(key, [...(this.interested.get(key) ?? []), [follower, reader]]);
      }
    }
  }

  /** Once every event is taken: ahead of the first transaction that may not be visible, whose keys so come again. */
  get stop(): Stop {
    const end = this.stopAt({ ...this.horizon.end, created: this.created });
    const stops = [end, ...this.recent.slice(0, 1), ...(this.firstUnseen ? [this.firstUnseen] : [])];
    const first = earliest(end.at, ...stops.map(({ at }) => at));
    return stops.find(({ at }) => at === first) ?? end;
  }

  /** The rest is of no use. Where XA is at work it is, as the next read has to know what is prepared. */
  get isMoot(): boolean {
    return !this.hasSeenXa && this.followers.length > 0 && !this.followers.some(({ wantsKeys }) => wantsKeys);
  }

  take(event: LogEvent): void {
    const { type, bytes } = event;
    const layout = ROW_LAYOUTS.get(type);
    if (layout) {
      const table = this.tables.get(tableIdOf(bytes));
      if (!table) return;
      for (const change of rowChanges(bytes, layout, table.columns, table.wanted))
        for (const reader of table.readers) reader.take(change);
    } else if (type === EVENT.tableMap) this.mapTable(bytes);
    else if (GTIDS.includes(type) || OTHER_STARTS.includes(type)) this.begin(event);
    else if (QUERIES.includes(type)) this.statement(event.decode(bytes) as EventWith<'query'>);
    else if (type === XA_PREPARE) this.prepare(event.decode(bytes) as EventWith<'onePhase'>);
    else if (type === EVENT.format) this.openFile(event);
    else if (type === LOAD_DATA) this.giveUp(AS_STATEMENT);
    else if (!WITHOUT_CHANGES.includes(type)) {
      for (const follower of this.followers.filter((it) => it.follows(event.place)))
        follower.giveUp(`the log has an incident, or another event that can't be read (type ${type})`);
    }
  }

  private openFile({ bytes, place, followsCrash }: LogEvent): void {
    this.created = bytes.readUInt32LE();
    for (const follower of this.followers) {
      const { at, prepared } = follower.since;
      const other = [at, ...prepared].find(({ file, created }) => file === place.file && created !== this.created);
      if (other) throw new OtherFile(other);
      if (followsCrash && follower.follows(place))
        follower.giveUp('the server crashed, and its log may lack the last changes before that');
    }
  }

  private begin({ type, bytes, place, decode }: LogEvent): void {
    this.start = this.stopAt({ ...place, created: this.created });
    this.tables.clear();
    if (this.horizon.isQuiet) return;
    if (this.recent.push(this.start) > this.horizon.unfinished) this.recent.shift();
    if (GTIDS.includes(type) && !this.horizon.isExecuted(decode(bytes).gtid ?? '')) this.firstUnseen ??= this.start;
  }

  private stopAt(at: Mark): Stop {
    return { at, prepared: [...this.prepared.values()] };
  }

  private get following(): Follower[] {
    return this.followers.filter((follower) => this.isFollowing(follower));
  }

  private isFollowing(follower: Follower): boolean {
    return follower.follows(this.start?.at ?? follower.since.at);
  }

  private giveUp(reason: string): void {
    for (const follower of this.following) follower.giveUp(reason);
  }

  private mapTable(event: Buffer): void {
    const map = tableMapOf(event);
    this.tables.delete(map.id);
    const interested = this.interested.get(this.server.tableKey(map.database, map.table)) ?? [];
    const active = interested.filter(([follower]) => this.isFollowing(follower));
    if (active.length === 0) return;
    const columns = map.columns();
    const readers = active.flatMap(([, reader]) => reader(columns) ?? []);
    if (columns)
      this.tables.set(map.id, { columns, readers, wanted: new Set(readers.flatMap(({ wanted }) => wanted)) });
  }

  private statement({ query, schema }: EventWith<'query'>): void {
    if (query === 'BEGIN') return;
    const effect = effectOf(query, schema);
    if (effect.kind === 'any') this.giveUp(AS_STATEMENT);
    if (effect.kind === 'xa') this.finish(effect.xid, effect.commits);
    if (effect.kind !== 'named') return;
    for (const follower of this.following) {
      const named = [follower.name, ...follower.ancestors].find((it) => effect.reaches(it.database, it.table));
      if (named) follower.giveUp(`the log has ${effect.verb} for ${named.table}`);
    }
  }

  /** Its rows are logged now, and become visible with a later event. */
  private prepare({ onePhase, xidFormatId, xidGtrid, xidBqual }: EventWith<'onePhase'>): void {
    this.hasSeenXa = true;
    if (!onePhase && this.start) this.prepared.set(xidOf(xidFormatId, xidGtrid, xidBqual), this.start.at);
  }

  private finish(xid: string, commits: boolean): void {
    this.hasSeenXa = true;
    const start = this.prepared.get(xid);
    this.prepared.delete(xid);
    if (this.horizon.prepared.has(xid)) this.firstUnseen ??= this.start;
    for (const follower of commits ? this.following : []) {
      if (!start || !follower.follows(start))
        follower.giveUp('an XA transaction was committed that had been prepared before the log was first read');
    }
  }
}
