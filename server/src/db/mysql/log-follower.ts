/** One object's share of a read of the log. */
import type { Querier } from './querier';
import type { Ancestor, TableName } from './log-cascades';
import { keyValue, unicode, type Encoded, type KeyField } from './log-key-values';
import { isBefore, isSame, type Place } from './log-place';
import type { Position } from './log-position';
import type { RowChange } from './log-row-images';
import type { Column } from './log-table-map';

/** What to do with the rows events of one table. */
export interface RowsReader {
  wanted: number[];
  take(change: RowChange): void;
}

const UNNAMED = 'the log has changes from a time when `binlog_row_metadata` was not FULL';
const UNKNOWN_TYPE = "the log has a column in a format that can't be read, such as a time from before MySQL 5.6";
const PARTIAL_KEY = 'the log has a change without its whole key, which `binlog_row_image = FULL` would give';
const ODD_KEY = "a changed row has a key that can't be looked up, such as a zero date or text that is not Unicode";
const CONVERSIONS_AT_ONCE = 500;

export class Follower {
  /** Why its keys do not tell all. */
  everything: string | undefined;
  private isSated = false;
  private readonly encoded: (string | Encoded)[][] = [];

  constructor(
    readonly name: TableName,
    readonly since: Position,
    readonly ancestors: Ancestor[],
    private readonly key: KeyField[],
    private readonly sink: (key: string[]) => boolean,
  ) {}

  get wantsKeys(): boolean {
    return !this.isSated && this.everything === undefined;
  }

  /** Whether it still has use for the transaction that begins there. */
  follows(start: Place): boolean {
    if (!this.wantsKeys) return false;
    return !isBefore(start, this.since.at) || this.since.prepared.some((place) => isSame(place, start));
  }

  giveUp(reason: string): undefined {
    this.everything ??= reason;
  }

  ownRows(columns: Column[] | undefined): RowsReader | undefined {
    if (!this.canRead(columns)) return undefined;
    const parts = this.key.flatMap((field) => {
      const index = columns.findIndex(({ name }) => name?.toLowerCase() === field.name.toLowerCase());
      const column = columns[index];
      return column ? { index, column, field } : [];
    });
    if (parts.length < this.key.length) return this.giveUp('the table had other key fields');
    const emit = (values: (Buffer | null | undefined)[]): void => {
      if (!this.wantsKeys) return;
      if (values.includes(undefined)) return this.giveUp(PARTIAL_KEY);
      const key: (string | Encoded)[] = [];
      for (const [part, { column, field }] of parts.entries()) {
        const bytes = values[part];
        const value = bytes ? keyValue(bytes, column, field) : undefined;
        if (value === undefined) return this.giveUp(ODD_KEY);
        key.push(value);
      }
      if (key.every((value) => typeof value === 'string')) this.isSated = !this.sink(key);
      else this.encoded.push(key);
    };
    return {
      wanted: parts.map(({ index }) => index),
      take({ before, after }) {
        if (before) emit(parts.map(({ index }) => before[index]));
        if (!after || (before && !parts.some(({ index }) => isChanged(before[index], after[index])))) return;
        emit(parts.map(({ index }) => (after[index] === undefined ? before?.[index] : after[index])));
      },
    };
  }

  ancestorRows(ancestor: Ancestor, columns: Column[] | undefined): RowsReader | undefined {
    if (!this.canRead(columns)) return undefined;
    const wanted = columns.flatMap(({ name = '' }, index) => (ancestor.columns.has(name.toLowerCase()) ? index : []));
    const take = ({ before, after }: RowChange): void => {
      if (!before || !(after ? wanted.some((index) => isChanged(before[index], after[index])) : ancestor.deletes))
        return;
      this.giveUp(`a change of ${ancestor.table} can have set off a foreign key's action, which the log does not show`);
    };
    return { wanted, take };
  }

  /** Has the server convert the keys that wait for that. One that does not convert back could not be looked up. */
  async flush(session: Querier): Promise<void> {
    const waiting = this.encoded.splice(0);
    const step = Math.ceil(CONVERSIONS_AT_ONCE / this.key.length);
    for (let start = 0; start < waiting.length && !this.isSated; start += step) {
      const keys = waiting.slice(start, start + step);
      const conversions = keys.flat().flatMap((value) => (typeof value === 'string' ? [] : conversion(value)));
      const texts = ((await session.answer(`select ${conversions.join()}`)).rows[0] ?? []).values();
      for (const key of keys) {
        const values = key.map((value) => {
          if (typeof value === 'string') return value;
          const bytes = texts.next().value;
          return bytes ? unicode(bytes) : undefined;
        });
        if (!values.every((value) => value !== undefined)) return this.giveUp(ODD_KEY);
        this.isSated ||= !this.sink(values);
      }
    }
  }

  private canRead(columns: Column[] | undefined): columns is Column[] {
    if (columns?.[0]?.name === undefined) this.giveUp(columns ? UNNAMED : UNKNOWN_TYPE);
    return this.everything === undefined;
  }
}

/** An update leaves a column out of its after image only if it does not set it. */
function isChanged(before: Buffer | null | undefined, after: Buffer | null | undefined): boolean {
  return after !== undefined && (before && after ? !before.equals(after) : before !== after);
}

function conversion({ bytes, charset }: Encoded): string {
  const hex = `x'${bytes.toString('hex')}'`;
  const text = `convert(convert(${hex} using ${charset}) using utf8mb4)`;
  return `if(cast(convert(${text} using ${charset}) as binary) = ${hex}, ${text}, null) v`;
}
