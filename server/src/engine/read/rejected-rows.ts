import { isTransient } from '../../db/common/database-failure';
import type { Session } from '../../db/common/session';
import type { RejectedRow, RejectSink } from '../../db/common/source';
import { Failure } from '../../protocol/failure';
import type { HeldFields } from '../state/held-fields';
import { storeRejects } from '../state/rejects';
import { storable } from '../target/sql';
import { needsScan } from './assumed-types';
import type { LoadPlan } from './plan';
import { Spool } from './spool';

/** A NUL, or half of a surrogate pair. */
const UNSTORABLE = /[\0\p{Surrogate}]/u;
const FILE_POSITION = /^(.*?)(?:, sheet ".*")?, (?:line|row) \d+$/s;

/** The rows that one object's read rejected. They wait outside the transaction, so that a rollback keeps them. */
export class RejectedRows implements RejectSink {
  count = 0;
  /** Some row's key is not known, so any target row that was not read may be that row's. */
  hasUnknownKeys = false;
  /** The known keys, as COPY text. */
  readonly keys = new Spool();
  /** The raw text and the readable values of the other rows, as COPY text. */
  readonly unkeyed = new Spool();
  /** Of files: how many each had, with those that were passed over. */
  readonly byFile = new Map<string, number>();
  private readonly rows = new Spool();
  private first?: Pick<RejectedRow, 'position' | 'field' | 'reason'>;
  private held?: string;
  private isKnown?: (row: RejectedRow) => boolean;

  constructor(
    readonly runId: string,
    private readonly object: string,
    readonly key: string[],
    private readonly isRetried: (error: unknown) => boolean = isTransient,
  ) {}

  /** Where the plan matches rows by key, a rejected row is known by that key. */
  static of(runId: string, plan: LoadPlan): RejectedRows {
    const { object, key } = plan;
    const isRetried = (error: unknown): boolean => isTransient(error) || needsScan(plan, error);
    return new RejectedRows(runId, object.name, key.length > 0 ? object.key : [], isRetried);
  }

  /** Is stored with each row, so that a field that is disabled later is not shown. */
  noteFields(held: HeldFields): void {
    this.held = JSON.stringify(held);
  }

  /** From here on, these rows are left out without being counted or stored a second time. */
  passOver(isKnown: (row: RejectedRow) => boolean): void {
    this.isKnown = isKnown;
  }

  add(row: RejectedRow): void {
    const file = FILE_POSITION.exec(row.position)?.[1];
    if (file !== undefined) this.byFile.set(file, (this.byFile.get(file) ?? 0) + 1);
    if (this.isKnown?.(row)) return;
    this.count++;
    this.first ??= { position: row.position, field: row.field, reason: row.reason };
    const values = [this.runId, this.object, row.kind, row.position, row.field, row.reason, row.raw, this.held];
    this.rows.writeRow(
      values.map((value) => value ?? null),
      storable,
    );
    if (row.key?.length) return this.keys.writeRow(row.key);
    this.hasUnknownKeys = true;
    const readable = row.values?.filter(([name, value]) => name !== row.field && !UNSTORABLE.test(value ?? ''));
    this.unkeyed.writeRow([row.raw, readable ? JSON.stringify(Object.fromEntries(readable)) : null], storable);
  }

  /** Says how many there are, and shows the first. */
  describe(): string {
    const { position, field, reason } = this.first ?? {};
    const rows = this.count === 1 ? '1 row was rejected, at' : `${this.count} rows were rejected, the first at`;
    return storable(`${rows} ${position}${field === undefined ? '' : `, field "${field}"`}: ${reason}`);
  }

  refusePast(threshold: number): void {
    if (this.count <= threshold) return;
    throw new Failure(
      `${this.describe()} That is more than rejectionThreshold (${threshold}), so nothing was loaded. ` +
        `Fix the rows, which "tidemark rejects ${this.object}" lists, or raise the threshold.`,
    );
  }

  async store(session: Session): Promise<void> {
    if (this.count > 0) await storeRejects(session, this.rows.read());
  }

  /** For a transaction that `error` rolled back. It must not hide that error, and a retry rejects the rows again. */
  async storeAfter(error: unknown, session: Session): Promise<void> {
    if (session.usable && !this.isRetried(error)) await this.store(session).catch(() => undefined);
  }

  /** Makes way for another attempt at the read. */
  reset(): void {
    this.discard();
    this.count = 0;
    this.byFile.clear();
    this.hasUnknownKeys = false;
    this.first = this.isKnown = undefined;
  }

  discard(): void {
    this.rows.discard();
    this.keys.discard();
    this.unkeyed.discard();
  }
}
