/**
 * The check below the watermark. Where open transactions can't be measured, a row can commit with a stamp that loads
 * have already passed. This finds the keys of such rows by comparing checksums, in the snapshot of the load's read.
 */
import { keepsVersions } from '../../../catalog/model/strategies';
import { BUCKETS, checksumStatement, NO_CHECKSUM, type ChecksumRequest, type Hash } from '../../../db/common/checksums';
import { readCopyText } from '../../../db/common/copy-text';
import type { KeySet, ReadRequest, Source } from '../../../db/common/source';
import { checksumOf, checksumText, type TypedValue } from '../../../db/postgres/common/checksums';
import { capabilitiesOf } from '../../../db/registry';
import { quoteName, quoteText } from '../../../sql/quote';
import { columnDefinitions, columnList, columnOf, isPresent } from '../../target/columns';
import type { Script } from '../../target/script';
import { isFloat, isNumber, isTime, TIMESTAMP, TIMESTAMPTZ, typeParts } from '../../target/types';
import { dedupes, isMasked, type LoadPlan, type PlannedColumn } from '../plan';
import { STAGE } from '../stage';
import { hasConstants, MOST_KEYS } from './compare-keys';
import type { Stored } from './stored';

const LISTED = 'pg_temp.tidemark_listed';
const CHECKSUM = '_tidemark_checksum';
/** A stamp with fewer digits after the second can stay the same when its row is written again. */
const DISTINCT_STAMP_DIGITS = 3;

/** By bucket, the sum of some rows' checksums. A bucket whose sum is zero is left out. */
export type Sums = Record<string, string>;

export interface Search {
  script: Script;
  plan: LoadPlan;
  source: Pick<Source, 'read'>;
  /** The load's own read, narrowed to the rows below the watermark. */
  request: ReadRequest & { watermark: { before: string } };
  stored: Stored;
  /** What the source makes checksums with, if it can. */
  hash: Hash | undefined;
  /** Compares every field, even where a row's stamp would show that it was written. */
  inFull: boolean;
  /** Only the rows that were written since this horizon can have come late. */
  writtenSince?: string;
  /** What the source's sums were above the target's after the last check, for rows that were deleted or rejected. */
  accepted: Sums;
}

export class LateRows {
  private readonly stamp: PlannedColumn;
  /** What a row is read by: its key, or else its stamp. */
  private readonly key: PlannedColumn[];
  private readonly summed: PlannedColumn[];
  /** Two versions of a row can differ in nothing but fields that can't be compared. */
  private readonly isBlind: boolean;
  private sourceSums: Sums | undefined;
  private storedSums: Sums = {};

  constructor(private readonly search: Search) {
    const { plan, hash, inFull } = search;
    if (!plan.watermark) throw new Error(`${plan.object.name} has no watermark to check below.`);
    this.stamp = plan.watermark.column;
    const key = plan.object.key.flatMap((name) => plan.columns.find(({ field }) => field.name === name) ?? []);
    const isUsable =
      hash !== undefined &&
      key.length > 0 &&
      key.every((column) => hasConstants(column.field) && !isMasked(plan, column));
    this.key = isUsable ? key : [this.stamp];
    const stampTellsAll = !hash || (!inFull && isDistinctive(this.stamp, key));
    const compared = stampTellsAll ? [...new Set([...key, this.stamp])] : plan.columns;
    // The source sums up real values, and the target has only masked ones.
    this.summed = hash ? compared.filter((column) => !isMasked(plan, column)) : compared;
    this.isBlind = !stampTellsAll && this.summed.length < compared.length;
  }

  /** The keys of the rows that the target lacks, `all` if only reading every row will do, or nothing. */
  async find(): Promise<KeySet | 'all' | undefined> {
    const { script, plan, hash, writtenSince } = this.search;
    if (!this.isComparable() || (this.isBlind && writtenSince === undefined)) return 'all';
    const list = writtenSince === undefined ? hash && (await this.differingBuckets()) : { writtenSince };
    if (list && 'buckets' in list && list.buckets.length === 0) return undefined;
    const listed = await this.list(list || undefined);
    if (listed === 'unreadable') return 'all';
    if (listed === 0) return undefined;

    const { rows } = await script.session.query(this.keysQuery());
    if (rows.length === 0) return undefined;
    const values = rows.map((row) => this.key.flatMap(({ name }) => row[name] ?? []));
    // One version of a key can be judged only beside the others.
    const splitsKeys = choosesNoVersion(plan) && this.key[0] === this.stamp;
    if (splitsKeys || rows.length > MOST_KEYS || values.some((key) => key.length < this.key.length)) return 'all';
    return { fields: this.key.map(({ field }) => field), values };
  }

  /** What the next check is to accept. Call it after the merge, and say whether that got any late rows. */
  async accepted(merged: boolean): Promise<Sums> {
    if (!this.sourceSums) return {};
    return difference(this.sourceSums, merged ? await this.sumStored('true') : this.storedSums);
  }

  private async differingBuckets(): Promise<{ buckets: number[] }> {
    const { source, plan, request, accepted } = this.search;
    const sumSource = async (): Promise<Sums> => {
      const asked = { ...request, fields: [], checksums: this.checksums(), format: 'text' as const };
      const rows = await source.read(asked, ({ data }) => readCopyText(data));
      return Object.fromEntries(rows.map(([bucket, sum]) => [bucket ?? '', sum ?? '0']));
    };
    const summing = sumSource();
    // An embedded source can have the target's own session.
    const turn = capabilitiesOf(plan.snapshot.endpoint).singleSession ? summing : Promise.resolve();
    const storing = turn.then(() => this.sumStored(this.notStaged()));
    await Promise.allSettled([summing, storing]);
    [this.sourceSums, this.storedSums] = [await summing, await storing];
    const changed = difference(difference(this.sourceSums, this.storedSums), accepted);
    const unknown = NO_CHECKSUM in this.sourceSums ? [NO_CHECKSUM] : [];
    return { buckets: [...new Set([...Object.keys(changed).map(Number), ...unknown])] };
  }

  private async sumStored(among: string): Promise<Sums> {
    const sums = checksumStatement(`${this.storedChecksums(among)} offset 0`, [], {});
    const { rows } = await this.search.script.session.query(`select * from (${sums}) as sums (bucket, sum)`);
    return Object.fromEntries(rows.map(({ bucket, sum }) => [bucket ?? '', sum ?? '0']));
  }

  /** Copies the keys and stamps of some rows into the target, each with its checksum, and counts them. */
  private async list(list: ChecksumRequest['list']): Promise<number | 'unreadable'> {
    const { script, source, request } = this.search;
    const listed = list ? [...new Set([...this.key, this.stamp])] : this.summed;
    const columns = listed.map(({ name, field }) => ({ name, type: field.targetType }));
    await script.ask(
      `create temporary table ${LISTED} (${columnDefinitions(columns)}, ${CHECKSUM} bigint) on commit drop`,
    );
    const unreadable: unknown[] = [];
    const asked: ReadRequest = {
      ...request,
      fields: listed.map(({ field }) => field),
      checksums: list && { ...this.checksums(), list },
      rejects: { key: [], add: () => (unreadable[0] = true) },
      format: 'text',
    };
    const names = [...columns.map(({ name }) => quoteName(name)), ...(list ? [CHECKSUM] : [])];
    const count = await source.read(asked, ({ data }) =>
      script.session.copyIn({ table: LISTED, columns: names, format: 'text' }, data),
    );
    if (count > 0) await script.ask(`analyze ${LISTED}`);
    return unreadable.length > 0 ? 'unreadable' : count;
  }

  /** Equal rows are counted, unless the list may hold only some of them. */
  private keysQuery(): string {
    const { plan, hash, writtenSince } = this.search;
    const key = columnList(this.key, 's');
    const asListed = this.summed.map((column) => asRead(column, 's'));
    const listed = `(select *, ${hash ? CHECKSUM : checksumOf(asListed)} as _tidemark_sum from ${LISTED} s offset 0)`;
    const mayRepeat = keepsVersions(plan.object.mergeStrategy) && !hasPrimaryKey(plan, this.key);
    const isLacking =
      (mayRepeat || this.isBlind) && writtenSince !== undefined ? 'true' : 'coalesce(t.copies, 0) < s._tidemark_copies';
    const stored = this.storedChecksums(`exists (select from ${LISTED} s where ${this.sameValues(this.key)})`);
    return `select distinct ${key}
      from (select *, count(*) over (partition by _tidemark_sum) as _tidemark_copies from ${listed} s) s
      left join (select checksum, count(*) as copies from (${stored}) t group by 1) t on t.checksum = s._tidemark_sum
      where ${isLacking} and ${this.notOutranked()} limit ${MOST_KEYS + 1}`;
  }

  /** The target keeps only the newest version of a key, and the source may have the older ones too. */
  private notOutranked(): string {
    const { plan } = this.search;
    if (!dedupes(plan) || plan.keyIsUnique !== 'never' || this.key[0] === this.stamp) return 'true';
    const isNewer = `${this.asStored(this.stamp).value} > ${columnOf('s', this.stamp)}`;
    return `not exists (select from ${plan.table} t where ${this.sameValues(this.key)} and ${isNewer})`;
  }

  /** A stored row that this load has read anew is no longer below the watermark in the source. */
  private notStaged(): string {
    const { plan } = this.search;
    const key = plan.columns.filter(({ name }) => plan.key.includes(name));
    return key.length === 0 ? 'true' : `not exists (select from ${STAGE} s where ${this.sameValues(key)})`;
  }

  private storedChecksums(among: string): string {
    const { plan, request, hash } = this.search;
    const { from, before } = request.watermark;
    const stamp = this.asStored(this.stamp).value;
    const range = `${stamp} < ${quoteText(before)}${from === undefined ? '' : ` and ${stamp} >= ${quoteText(from)}`}`;
    const checksum = checksumOf(
      this.summed.map((column) => this.asStored(column)),
      hash,
    );
    return `select ${checksum} as checksum from ${plan.table} t where ${isPresent(this.search.stored.end, 't')} and ${range} and ${among}`;
  }

  /** Between a row `s` as it was read and a stored row `t`. */
  private sameValues(columns: PlannedColumn[]): string {
    const same = (column: PlannedColumn): string => {
      const [read, stored] = [asRead(column, 's'), this.asStored(column)];
      return read.type === stored.type && hasConstants(column.field)
        ? `${read.value} = ${stored.value}`
        : `${checksumText(read)} = ${checksumText(stored)}`;
    };
    return columns.map(same).join(' and ');
  }

  /** A zoneless time that was stored as an instant is taken back to its zone. */
  private asStored(column: PlannedColumn): TypedValue {
    const { plan, stored } = this.search;
    const [value, { targetType }] = [columnOf('t', column), column.field];
    const type = stored.table.columns.find(({ name }) => name === column.name)?.type ?? targetType;
    const [was, now] = [typeParts(targetType), typeParts(type)];
    if (now.array || now.base !== TIMESTAMPTZ || (was.base !== TIMESTAMP && was.base !== 'date'))
      return { value, type };
    return { value: `(${value} at time zone ${quoteText(plan.timezone)})::${targetType}`, type: targetType };
  }

  /** The stored stamps are in the source's order, which those in a column that turned to text are not. */
  private isComparable(): boolean {
    const { type } = this.asStored(this.stamp);
    return isNumber(this.stamp.field.targetType) ? isNumber(type) && !isFloat(type) : isTime(type);
  }

  private checksums(): ChecksumRequest {
    return { of: this.summed.map(({ field }) => field) };
  }
}

/** Under `direct`, whichever version of a key comes last replaces the stored one. */
export function choosesNoVersion(plan: LoadPlan): boolean {
  return plan.key.length > 0 && plan.keyIsUnique === 'never' && !dedupes(plan);
}

function asRead(column: PlannedColumn, alias: string): TypedValue {
  return { value: columnOf(alias, column), type: column.field.targetType };
}

/** Whether a row that is written again with a new stamp is sure to differ in it. */
function isDistinctive(stamp: PlannedColumn, key: PlannedColumn[]): boolean {
  const { base, modifiers } = typeParts(stamp.field.targetType);
  if (base === TIMESTAMP || base === TIMESTAMPTZ) return (modifiers[0] ?? 6) >= DISTINCT_STAMP_DIGITS;
  return key.length === 1 && key[0] === stamp;
}

function hasPrimaryKey({ object, descendants }: LoadPlan, key: PlannedColumn[]): boolean {
  const { primaryKey = [] } = object.metadata;
  const isInKey = (name: string): boolean => key.some(({ field }) => field.name === name);
  return descendants.length === 0 && primaryKey.length > 0 && primaryKey.every(isInKey);
}

function difference(a: Sums, b: Sums): Sums {
  const buckets = Array.from({ length: BUCKETS }, (_, bucket) => bucket);
  const gaps = buckets.map((bucket) => [bucket, BigInt(a[bucket] ?? 0) - BigInt(b[bucket] ?? 0)] as const);
  return Object.fromEntries(gaps.filter(([, gap]) => gap !== 0n).map(([bucket, gap]) => [bucket, gap.toString()]));
}
