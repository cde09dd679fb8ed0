import { Readable } from 'node:stream';
import type { Reading } from '../../../db/common/source';
import { RowCursor } from '../../../db/postgres/common/binary-rows';
import { orderedType } from '../../../db/postgres/common/binary-values';
import { capabilitiesOf } from '../../../db/registry';
import { quoteName } from '../../../sql/quote';
import { columnDefinitions, columnList, isPresent, VALID_TO, type Column } from '../../target/columns';
import { keysMatch } from '../../target/keys';
import type { Script } from '../../target/script';
import { plannedKey, type LoadPlan, type PlannedColumn } from '../plan';
import type { RowComparison } from '../read-into';
import { RowMatcher, type KeyPart } from './row-matcher';
import { sameSet } from './staleness';
import type { Stored } from './stored';

/** Below this, the further statements cost more than staging every row does. */
const FEWEST_ROWS = 1000;
const HELD_BYTES = 4 * 1024 * 1024;
const FIRST_RANGE_ROWS = 64;
const LARGEST_RANGE_ROWS = 262_144;

/** The temporary tables that a comparison fills. */
export interface ComparisonTables {
  /** Has the compared columns, and gets the source's rows that the target lacks or has otherwise. */
  differing: string;
  /** Is made for the target's keys that were not read in their place. */
  absent: string;
}

/**
 * Compares some columns of a table that is there already, where most rows tend to be as they were. Reading the target's
 * rows and comparing bytes is several times cheaper than writing all the source's to a table and joining the two.
 */
export class Comparison implements RowComparison {
  /** Once rows have been compared: the table of absent keys, and how many rows were the same on both sides. */
  absentKeys: string | undefined;
  sameRows: number | undefined;

  private constructor(
    private readonly script: Script,
    private readonly plan: LoadPlan,
    private readonly stored: Stored,
    private readonly columns: PlannedColumn[],
    private readonly key: (Column & KeyPart)[],
    private readonly tables: ComparisonTables,
  ) {}

  /** Undefined unless the columns are stored just as they are read, under an index whose order shows in the key's bytes. */
  static async of(
    script: Script,
    plan: LoadPlan,
    stored: Stored,
    columns: PlannedColumn[],
    tables: ComparisonTables,
  ): Promise<Comparison | undefined> {
    const { table, end } = stored;
    const binary = script.session.copyFormat === 'binary' && capabilitiesOf(plan.snapshot.endpoint).binaryRows;
    if (plan.keyIsUnique !== 'always' || !binary || (plan.object.metadata.estimatedRows ?? 0) < FEWEST_ROWS)
      return undefined;
    const types = new Map(table.columns.map(({ name, type }) => [name, type]));
    if (columns.some(({ name, field }) => types.get(name) !== field.targetType)) return undefined;
    const indexes = end === VALID_TO ? table.partialIndexes : table.indexes.filter(({ primary }) => primary);
    const index = indexes.find((it) => it.unique && sameSet(it.columns, plan.key));
    if (!index || plannedKey(plan).some(({ field }) => field.nullable)) return undefined;
    const key = index.columns.flatMap((name) => {
      const field = columns.findIndex((column) => column.name === name);
      const type = types.get(name ?? '') ?? '';
      const order = orderedType(type);
      return name && order ? { name, type, field, order } : [];
    });
    if (key.length < index.columns.length) return undefined;
    // The index does not reach into a table that inherits from this one.
    const inherited = await script.any(`pg_inherits where inhparent = ${table.oid}`);
    return inherited ? undefined : new Comparison(script, plan, stored, columns, key, tables);
  }

  /** The source's fields that its rows have to be ordered by. */
  get order(): string[] {
    return this.key.flatMap(({ field }) => this.columns[field]?.field.name ?? []);
  }

  async stageDifferences({ data }: Reading): Promise<number> {
    const { script, key, columns, tables } = this;
    await script.run(`create temporary table ${tables.absent} (${columnDefinitions(key)}) on commit drop`);
    script.statements.push(`-- compared, to stage only the rows that differ:\n${this.storedAfter([])}`);
    const matcher = new RowMatcher(data[Symbol.asyncIterator](), key, HELD_BYTES);
    let [staged, absent] = [0, 0];
    // A session cannot take rows while it sends them, so the target is read in ranges, with the writing in between.
    for (let limit = FIRST_RANGE_ROWS; limit > 0;) {
      limit = await this.matchRange(matcher, limit);
      if (matcher.differing.size > 0)
        staged += await this.write(tables.differing, columns, Readable.from(matcher.differing.take()));
      if (matcher.absent.size > 0) absent += await this.write(tables.absent, key, Readable.from(matcher.absent.take()));
    }
    script.statements.push(`copy ${tables.differing} (${columnList(columns)}) from stdin (format binary)`);
    staged += await this.write(tables.differing, columns, matcher.remainder());
    if (absent > 0) await script.ask(`analyze ${tables.absent}`);
    this.absentKeys = tables.absent;
    this.sameRows = matcher.unchanged;
    return matcher.unchanged + staged;
  }

  /** The differing rows, and the stored ones that were found unchanged. */
  rowsRead(): string {
    const { differing, absent } = this.tables;
    const columns = columnList(this.columns);
    const match = keysMatch(this.key, new Set());
    return `(select ${columns} from ${differing} union all select ${columns} from ${this.plan.table} t
      where ${isPresent(this.stored.end, 't')} and not exists (select from ${differing} s where ${match})
        and not exists (select from ${absent} s where ${match}))`;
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
    const after = position.length > 0 ? ` and (${key}) > (${position.join(', ')})` : '';
    // A history has no primary key to keep a NULL out, and the matcher takes none.
    const known = this.stored.end === VALID_TO ? ` and (${key}) is not null` : '';
    return `select ${columnList(this.columns)} from ${this.plan.table} where ${isPresent(this.stored.end)}${known}${after} order by ${key}`;
  }

  private write(table: string, columns: { name: string }[], data: AsyncIterable<Buffer>): Promise<number> {
    return this.script.session.copyIn(
      { table, columns: columns.map(({ name }) => quoteName(name)), format: 'binary' },
      data,
    );
  }
}
