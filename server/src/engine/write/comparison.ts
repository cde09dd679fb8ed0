import { Readable } from 'node:stream';
import type { Reading } from '../../db/common/source';
import { RowCursor, type RowBatch } from '../../db/postgres/common/binary-rows';
import { orderedType } from '../../db/postgres/common/binary-values';
import { capabilitiesOf } from '../../db/registry';
import { quoteName } from '../../sql/quote';
import type { LoadPlan } from '../read/plan';
import type { RowComparison } from '../read/read-into';
import { columnsAsRead, copyRows, needsStage, STAGE } from '../read/stage';
import { columnDefinitions, columnList, type Column } from '../target/columns';
import type { TargetTable } from '../target/inspect-table';
import { keyColumns, keysMatch } from '../target/keys';
import type { Script } from '../target/script';
import { RowMatcher, type KeyPart } from './row-matcher';
import { hasKeyIndex } from './table/indexes';

const ABSENT_KEYS = 'pg_temp.tidemark_absent_keys';
/** Below this, the further statements cost more than staging every row does. */
const FEWEST_ROWS = 1000;
const HELD_BYTES = 4 * 1024 * 1024;
const FIRST_RANGE_ROWS = 64;
const LARGEST_RANGE_ROWS = 262_144;

/**
 * A full load of a table that is there already, where most rows tend to be as they were. Reading the target's rows and
 * comparing bytes is several times cheaper than writing all the source's to the stage and joining the two.
 */
export class Comparison implements RowComparison {
  /** Once rows have been compared: the table of the target's keys that were not read. */
  absentKeys: string | undefined;

  private constructor(
    private readonly script: Script,
    private readonly plan: LoadPlan,
    private readonly key: (Column & KeyPart)[],
  ) {}

  /** Undefined unless rows are stored just as they are read, under a primary key whose order shows in its bytes. */
  static async of(script: Script, plan: LoadPlan, table: TargetTable): Promise<Comparison | undefined> {
    const mirrors = plan.full && plan.keyIsUnique === 'always' && !needsStage(plan);
    const binary = script.session.copyFormat === 'binary' && capabilitiesOf(plan.snapshot.endpoint).binaryRows;
    if (!mirrors || !binary || (plan.object.metadata.estimatedRows ?? 0) < FEWEST_ROWS) return undefined;

    const columns = columnsAsRead(plan);
    const types = new Map(table.columns.map(({ name, type }) => [name, type]));
    const primary = table.indexes.find((index) => index.primary);
    if (columns.some(({ name, type }) => types.get(name) !== type)) return undefined;
    if (!primary || !hasKeyIndex({ ...table, indexes: [primary] }, plan, keyColumns(plan.key, columns)))
      return undefined;

    const key = primary.columns.flatMap((name) => {
      const field = columns.findIndex((column) => column.name === name);
      const column = columns[field];
      const order = column && orderedType(column.type);
      return order ? { ...column, field, order } : [];
    });
    if (key.length < primary.columns.length) return undefined;
    // The primary key does not reach into a table that inherits from this one.
    const inherited = await script.any(`pg_inherits where inhparent = ${table.oid}`);
    return inherited ? undefined : new Comparison(script, plan, key);
  }

  /** The source's fields that its rows have to be ordered by. */
  get order(): string[] {
    return this.key.flatMap(({ field }) => this.plan.columns[field]?.field.name ?? []);
  }

  /** Stages the new and changed rows, and notes the absent keys. Answers with the number of rows read. */
  async stageDifferences({ data }: Reading): Promise<number> {
    const { script, plan, key } = this;
    await script.run(`create temporary table ${ABSENT_KEYS} (${columnDefinitions(key)}) on commit drop`);
    script.statements.push(`-- compared, to stage only the rows that differ:\n${this.storedAfter([])}`);
    const source = data[Symbol.asyncIterator]();
    const matcher = new RowMatcher(source, key, HELD_BYTES);
    let [staged, absent] = [0, 0];
    // A session cannot take rows while it sends them, so the target is read in ranges, with the writing in between.
    for (let limit = FIRST_RANGE_ROWS; limit > 0;) {
      limit = await this.matchRange(matcher, limit);
      staged += await this.write(matcher.differing, STAGE, columnsAsRead(plan));
      absent += await this.write(matcher.absent, ABSENT_KEYS, key);
    }
    staged += await copyRows(script, plan, STAGE, { format: 'binary', data: matcher.remainder() });
    if (absent > 0) await script.ask(`analyze ${ABSENT_KEYS}`);
    this.absentKeys = ABSENT_KEYS;
    return matcher.unchanged + staged;
  }

  /** All the rows that were read, as a bracketed query: the staged ones, and the stored ones that were found unchanged. */
  rowsRead(): string {
    const columns = columnList(this.plan.columns);
    const match = keysMatch(this.key, new Set());
    return `(select ${columns} from ${STAGE} union all select ${columns} from ${this.plan.table} t
      where not exists (select from ${STAGE} s where ${match}) and not exists (select from ${ABSENT_KEYS} s where ${match}))`;
  }

  /** Matches up to `limit` more of the target's rows. Answers with the limit for the next range, or 0 after the last. */
  private async matchRange(matcher: RowMatcher, limit: number): Promise<number> {
    const before = matcher.matched;
    const stored = new RowCursor();
    const range = `${this.storedAfter(matcher.position())} limit ${limit}`;
    const sent = await this.script.session.copyOut(range, 'format binary', async (chunk) => {
      if (matcher.isFull) return;
      stored.add(chunk);
      await matcher.match(stored);
    });
    const matched = matcher.matched - before;
    if (matched === sent && sent < limit) return 0;
    // Rows that find the batches full are read again, so the next range aims to fill only half of them.
    const growth = Math.min(0.5 / matcher.fill, 4);
    return Math.min(Math.ceil(matched * growth) + 1, LARGEST_RANGE_ROWS);
  }

  private storedAfter(position: string[]): string {
    const key = columnList(this.key);
    const where = position.length > 0 ? ` where (${key}) > (${position.join(', ')})` : '';
    return `select ${columnList(this.plan.columns)} from ${this.plan.table}${where} order by ${key}`;
  }

  private async write(batch: RowBatch, table: string, columns: Column[]): Promise<number> {
    if (batch.size === 0) return 0;
    const names = columns.map(({ name }) => quoteName(name));
    return this.script.session.copyIn({ table, columns: names, format: 'binary' }, Readable.from(batch.take()));
  }
}
