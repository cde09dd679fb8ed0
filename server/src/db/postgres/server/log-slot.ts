/**
 * PostgreSQL's log, through one logical slot and nothing else. There is no publication, because a published table refuses
 * updates once it loses its key, and a column list keeps its columns from being altered.
 *
 * A commit is in the log before other sessions see it, and for long where it waits for a standby. So a position is a
 * snapshot: the next read takes the transactions that this one did not see, and the slot stays before them all.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../../protocol/failure';
import { quoteText } from '../../../sql/quote';
import type {
  ChangeLog,
  FollowedObject,
  KeySink,
  LoggedObject,
  LogNeed,
  LogPosition,
  LogRead,
  LogScript,
  LogStanding,
} from '../../common/change-log';
import { readValue, wholeRows } from '../../common/copy-text';
import { DatabaseFailure } from '../../common/database-failure';
import { abandon, onlyRow } from '../common/connection';
import { BUILT_INS_ONLY } from '../common/settings';
import { copyOut } from './copy-out';
import { keysStatement, valueOf, type Wanted } from './log-keys';
import { loggedTables, serverNeeds, tableNeeds, type LoggedTable } from './log-tables';
import type { ServerConnection } from './server-connection';

interface Position {
  slot: string;
  /** In bytes. No transaction that `snapshot` does not see has committed before it. */
  lsn: number;
  snapshot: string;
  signature: string;
}

interface Slot {
  name: string;
  exists: boolean;
  /** Why it can't be read, as a clause. */
  defect?: string;
  /** In bytes: where its changes begin, where the log that it keeps begins, and where the log ends. */
  confirmed: number;
  restart: number;
  end: number;
}

const IN_USE = '55006';
const TOO_LARGE = ['54000', '53400'];
const BUSY = { pauseMs: 100, attempts: 3000 };
const FLUSH = { pauseMs: 5, attempts: 12_000 };
const SEGMENT_BYTES = 2 ** 24;
const FARTHEST_ID = 2n ** 30n;

const parse = (position: LogPosition): Position => JSON.parse(position) as Position;
const codeOf = (error: unknown): string => (error instanceof DatabaseFailure ? (error.code ?? '') : '');
const lsnOf = (bytes: number): string =>
  `${Math.floor(bytes / 2 ** 32).toString(16)}/${(bytes % 2 ** 32).toString(16)}`;
const nextIdOf = (snapshot: string): bigint => BigInt(snapshot.split(':')[1] ?? 0);
const dropStatement = (slot: string): string => `select pg_catalog.pg_drop_replication_slot(${quoteText(slot)})`;

export class SlotLog implements ChangeLog {
  constructor(
    private readonly connected: () => Promise<ServerConnection>,
    private readonly reader: string,
  ) {}

  async needs(objects: LoggedObject[]): Promise<LogNeed[]> {
    const connection = await this.connected();
    return [...(await serverNeeds(connection)), ...(await tableNeeds(connection, objects))];
  }

  async setUpScript(): Promise<LogScript> {
    const { name, exists, defect } = await this.slot();
    const { free, kept } = await this.ask<'free' | 'kept'>(
      `select current_setting('max_replication_slots')::integer - (select count(*) from pg_replication_slots) as free,
         current_setting('max_slot_wal_keep_size', true) as kept`,
    );
    if (!exists && Number(free) < 1)
      throw new Failure(
        'The server has no free replication slot. Drop one, or raise max_replication_slots and restart it.',
      );
    const create = `select pg_catalog.pg_create_logical_replication_slot(${quoteText(name)}, 'test_decoding')`;
    const unbounded =
      'The server keeps its log until a load has read it, without limit. Set max_slot_wal_keep_size to protect its disk.';
    return {
      statements: defect === undefined ? [] : [...(exists ? [dropStatement(name)] : []), create],
      notes: [
        ...(defect === undefined
          ? []
          : ['Creating the slot waits for the transactions that are writing, and blocks none.']),
        ...(kept === '-1' ? [unbounded] : []),
        ...(await this.otherSlots(name)),
      ],
    };
  }

  async dropScript(): Promise<LogScript> {
    const { name, exists } = await this.slot();
    return { statements: exists ? [dropStatement(name)] : [], notes: await this.otherSlots(name) };
  }

  async apply(statements: string[]): Promise<void> {
    for (const statement of statements) await this.inTurn((connection) => connection.run(statement));
    if (statements.length === 0 || !(await this.slot()).exists) return;
    // A commit from just before the slot's start may still wait for a standby. No read would ever bring it.
    const { id } = await this.ask<'id'>('select pg_current_xact_id() as id');
    const ended = `select pg_snapshot_xmin(pg_current_snapshot()) > ${quoteText(id)}::xid8 as done`;
    while ((await this.ask<'done'>(ended)).done !== 't') await sleep(BUSY.pauseMs);
  }

  async read(objects: FollowedObject[], sink: KeySink): Promise<LogRead> {
    const unusable = ({ defect }: Slot): LogRead => ({
      objects: objects.map(() => ({ everything: defect })),
      needsSetUp: defect,
    });
    const slot = await this.slot();
    if (slot.defect !== undefined) return unusable(slot);
    const { snapshot, end } = await this.present();
    const tables = await loggedTables(await this.connected(), objects);
    const earlier = objects.map(({ since }) => (since === undefined ? undefined : parse(since)));
    const reasons = tables.map((table, at) => earlier[at] && whyNotFrom(earlier[at], slot, snapshot, table));
    const wanted = tables.flatMap((table, object): Wanted[] => {
      const since = earlier[object]?.snapshot;
      return since === undefined || reasons[object] ? [] : [{ object, table, since, key: objects[object]?.key ?? [] }];
    });

    let lsn = end;
    await this.flushed(end);
    try {
      await this.peek(keysStatement(slot.name, lsnOf(end), snapshot, wanted), ([object, unseen, ...printed]) => {
        if (object === null) return void (lsn = Math.min(lsn, Number(unseen)));
        const at = Number(object);
        const key = objects[at]?.key.map((field, part) => valueOf(printed[part], field)) ?? [];
        if (key.every((value) => value !== undefined)) sink(at, key);
        else reasons[at] ??= "the log has a change without its key, or with one that can't be looked up, such as money";
      });
    } catch (error) {
      const now = error instanceof DatabaseFailure && !error.breakdown ? await this.slot() : slot;
      if (now.defect !== undefined) return unusable(now);
      throw error;
    }

    // Something else may have moved the slot just before it was read.
    const after = await this.slot();
    return {
      objects: tables.map((table, at) => {
        const since = earlier[at];
        const everything = reasons[at] ?? (since && whyNotFrom(since, after, snapshot, table));
        const floor = since && everything === undefined ? since.lsn : slot.confirmed;
        const position: Position = { slot: slot.name, lsn: Math.max(lsn, floor), snapshot, signature: table.signature };
        return { position: JSON.stringify(position), everything, horizon: snapshot.split(':')[0] };
      }),
    };
  }

  async standing(positions: LogPosition[]): Promise<LogStanding> {
    const { name, defect, restart, end } = await this.slot();
    return {
      lagBytes: positions.map(parse).map(({ slot, lsn }) => (slot === name ? Math.max(0, end - lsn) : undefined)),
      retainedBytes: defect === undefined ? Math.max(0, end - restart) : 0,
      needsSetUp: defect,
    };
  }

  async release(positions: LogPosition[]): Promise<void> {
    const lsn = positions.reduce((least, position) => Math.min(least, parse(position).lsn), Infinity);
    const { name, defect, confirmed } = await this.slot();
    if (defect !== undefined || lsn <= confirmed) return;
    try {
      await this.run(`select pg_replication_slot_advance(${quoteText(name)}, '${lsnOf(lsn)}')`);
      // The first call frees the log only up to the earliest place where decoding can restart, and a second up to the last.
      const { restart, confirmed: reached } = await this.slot();
      if (reached === lsn && lsn - restart > SEGMENT_BYTES)
        await this.run(`select pg_replication_slot_advance(${quoteText(name)}, '${lsnOf(lsn)}')`);
    } catch (error) {
      // Another run is reading the slot, and releases it in its turn, or has just done so.
      if (codeOf(error) !== IN_USE && (await this.slot()).confirmed < lsn) throw error;
    }
  }

  /** Slots are the whole server's, and each serves one database. */
  private async slot(): Promise<Slot> {
    const row = await this.ask<'name' | 'status' | 'confirmed' | 'restart' | 'end'>(
      `select name, case when slot_name is not null then coalesce(to_jsonb(s) ->> 'wal_status', 'lost') else 'missing' end as status,
         confirmed_flush_lsn - '0/0' as confirmed, restart_lsn - '0/0' as restart,
         case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_insert_lsn() end - '0/0' as end
       from (select ${quoteText(`tidemark_${this.reader}_`)} || oid as name from pg_database where datname = current_database()) d
       left join pg_replication_slots s on slot_name = name`,
    );
    const unready = row.confirmed ? undefined : 'is still being created';
    const defect = { missing: 'does not exist', lost: 'has lost the log that it needs' }[row.status] ?? unready;
    return {
      name: row.name,
      exists: row.status !== 'missing',
      defect: defect && `the slot ${row.name} ${defect}`,
      confirmed: Number(row.confirmed),
      restart: Number(row.restart),
      end: Number(row.end),
    };
  }

  private async otherSlots(own: string): Promise<string[]> {
    const { rows } = await this.run(
      `select slot_name from pg_replication_slots
       where database = current_database() and starts_with(slot_name, 'tidemark_') and slot_name <> ${quoteText(own)} order by 1`,
    );
    return rows.map(
      ([name]) =>
        `The slot ${name} is another target's or source's. If that is gone, run "${dropStatement(name ?? '')}".`,
    );
  }

  /** Every commit that the snapshot sees is before `end`. */
  private async present(): Promise<{ snapshot: string; end: number }> {
    const { snapshot, end } = await this.ask<'snapshot' | 'end'>(
      `select pg_current_snapshot() as snapshot, pg_current_wal_insert_lsn() - '0/0' as end`,
    );
    return { snapshot, end: Number(end) };
  }

  /** Only what is on disk can be decoded, and with `synchronous_commit = off` a commit is visible before that. */
  private async flushed(end: number): Promise<void> {
    for (let attempt = 0; attempt < FLUSH.attempts; attempt++) {
      const { done } = await this.ask<'done'>(`select pg_current_wal_flush_lsn() >= '${lsnOf(end)}' as done`);
      if (done === 't') return;
      // An idle server writes out its last page only for a commit, and an empty transaction with an id has one.
      await (attempt === 0 ? this.run('select pg_current_xact_id()') : sleep(FLUSH.pauseMs));
    }
    throw new Failure(
      "The source has not written its log to disk for a minute. Check the server's disk, and load again.",
    );
  }

  private peek(statement: string, take: (row: (string | null)[]) => void): Promise<void> {
    return this.inTurn(async (connection) => {
      try {
        await connection.runAll(`begin read only; set local search_path = ${BUILT_INS_ONLY}; set local jit = off`);
        for await (const rows of wholeRows(copyOut(connection, statement, 'format text'))) {
          for (const line of rows.toString('utf8', 0, rows.length - 1).split('\n'))
            take(line.split('\t').map(readValue));
        }
      } catch (cause) {
        if (!TOO_LARGE.includes(codeOf(cause))) throw cause;
        throw new Failure(
          "The log has a row too long to decode, or more changes than the source's temp_file_limit allows. " +
            'To pass over them with a full read, drop the log and set it up again.',
          { cause },
        );
      } finally {
        await abandon(connection);
      }
    });
  }

  /** A slot serves one session at a time. */
  private async inTurn<T>(work: (connection: ServerConnection) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await work(await this.connected());
      } catch (error) {
        if (codeOf(error) !== IN_USE || attempt === BUSY.attempts) throw error;
        await sleep(BUSY.pauseMs);
      }
    }
  }

  private async run(sql: string): ReturnType<ServerConnection['runAll']> {
    return (await this.connected()).runAll(`set local search_path = ${BUILT_INS_ONLY}; ${sql}`);
  }

  private async ask<Name extends string>(sql: string): Promise<Record<Name, string>> {
    return onlyRow(await this.run(sql));
  }
}

function whyNotFrom(since: Position, slot: Slot, snapshot: string, table: LoggedTable): string | undefined {
  const distance = nextIdOf(snapshot) - nextIdOf(since.snapshot);
  if (since.slot !== slot.name || since.lsn > slot.end || distance < 0n)
    return 'the saved position is not one of this log';
  if (slot.defect !== undefined || since.lsn < slot.confirmed)
    return 'the slot no longer has the changes since the last load';
  if (distance > FARTHEST_ID) return 'the transaction ids of the last load are out of reach';
  if (since.signature !== table.signature)
    return 'the table was truncated, rewritten or altered, which the log does not show';
  return table.obstacle ?? undefined;
}
