/** Does a history's steps to a real source, and keeps the model of its table up to date. */
import type { Stamp, Step, Write } from './history';
import type { Source, Traits, Transaction, Writer } from './sources/source';
import { FIXED_FIELDS, highest, timeText, type Field, type SourceRow, type Table, type Values } from './table';

const HOUR = 3_600_000;
const LAG = 4000;

/** What a transaction has written, for the table to get at its commit. */
interface Pending {
  added: SourceRow[];
  removed: Set<SourceRow>;
}

interface OpenTransaction extends Pending {
  transaction: Transaction;
  loadsLeft: number;
  prepared: boolean;
  end: 'commit' | 'rollback';
}

export class Application {
  /** How many loads have succeeded. */
  loads = 0;
  /** Whether the table was truncated, or dropped and made again, since the last of them. */
  replaced = false;
  /** Whether its fields were altered since then. */
  altered = false;
  /**
   * How long a slow transaction has seemingly been open when it writes. Time cannot be made to pass, but a login that
   * cannot see when a transaction began cannot tell an old one from a new one with an old stamp.
   */
  slowAge = 0;
  private open: OpenTransaction[] = [];
  private counters = { id: 0, seq: 0 };
  private serial = 0;
  /** Backdated stamps go up a minute at a time from here. */
  private readonly longAgo = Date.now() - 12 * HOUR;

  constructor(
    readonly table: Table,
    private readonly source: Source,
    private readonly traits: Traits,
  ) {}

  get hasOpen(): boolean {
    return this.open.length > 0;
  }

  get hasPrepared(): boolean {
    return this.open.some(({ prepared }) => prepared);
  }

  /** The fields that DDL and the catalog may change. */
  get looseFields(): Field[] {
    return this.table.fields.slice(FIXED_FIELDS.length);
  }

  /** Makes the table, with rows that are two hours old. */
  async start(rows: number): Promise<void> {
    await this.source.apply({ kind: 'create' });
    const twoHoursAgo = Date.now() - 2 * HOUR;
    for (let index = 0; index < rows; index++) {
      const stamps = { id: String(++this.counters.id), seq: String(++this.counters.seq) };
      await this.restore({ ...stamps, grp: String(index), at: timeText(twoHoursAgo + index * 60_000) });
    }
  }

  async perform(step: Exclude<Step, { do: 'set' }>): Promise<void> {
    switch (step.do) {
      case 'insert':
      case 'update':
      case 'copy':
      case 'delete':
        return this.writeAtOnce(step);
      case 'begin':
        return this.begin(step);
      default:
        // DDL waits for the table's writers.
        await this.endAll();
        return this.alter(step);
    }
  }

  /** Ends the transactions that were to last until after this load. */
  async afterLoad(): Promise<void> {
    for (const open of this.open) if (--open.loadsLeft === 0) await this.end(open);
  }

  async endAll(): Promise<void> {
    for (const open of this.open) await this.end(open);
  }

  private async writeAtOnce(write: Write): Promise<void> {
    if (!this.traits.isServer) await this.endAll();
    const pending: Pending = { added: [], removed: new Set() };
    await this.write(write, this.source, pending, 0);
    this.commit(pending);
  }

  private async begin({ writes, overtaken, loads, prepared, end }: Extract<Step, { do: 'begin' }>): Promise<void> {
    if (!this.traits.isServer) await this.endAll();
    const transaction = await this.source.begin();
    const open: OpenTransaction = { transaction, added: [], removed: new Set(), loadsLeft: loads, prepared, end };
    this.open.push(open);
    for (const write of writes) await this.write(write, transaction, open, this.slowAge);
    if (prepared) await transaction.prepare();
    if (overtaken && this.traits.isServer) await this.writeAtOnce({ do: 'insert', grp: 0, stamp: 'now' });
  }

  private async end(open: OpenTransaction): Promise<void> {
    this.open = this.open.filter((other) => other !== open);
    await open.transaction.end(open.end);
    if (open.end === 'commit') this.commit(open);
  }

  private commit({ added, removed }: Pending): void {
    const committed = added.map((row) => ({ ...row, committedAfter: this.loads }));
    this.table.rows = [...this.table.rows.filter((row) => !removed.has(row)), ...committed];
  }

  private async write(write: Write, writer: Writer, pending: Pending, age: number): Promise<void> {
    if (write.do === 'insert') {
      const { values, origins } = await this.stamp(write.stamp, writer, age, undefined);
      const row = this.newRow({ ...values, id: String(++this.counters.id), grp: textOf(write.grp) });
      pending.added.push({ ...row, origins: { ...origins, id: 'counter' } });
      return writer.apply({ kind: 'insert', values: row.values });
    }
    const busy = this.open.flatMap(({ added, removed }) => [...added, ...removed]).map(({ values }) => values.v);
    const free = this.table.rows.filter(({ values }) => !busy.includes(values.v));
    const old = free[write.row % free.length]?.values;
    if (!old) return;
    const v = old.v ?? '';
    const alike = free.filter(({ values }) => values.v === v);
    if (write.do === 'copy') {
      if (this.table.primaryKey) return;
      pending.added.push({ ...this.newRow({}), values: { ...old } });
      return writer.apply({ kind: 'insert', values: old });
    }
    alike.forEach((row) => pending.removed.add(row));
    if (write.do !== 'update') return writer.apply({ kind: 'delete', v });
    const { values, origins } = await this.stamp(write.stamp, writer, age, old);
    const row = this.newRow({ ...old, ...values, ...(write.grp !== 'same' && { grp: textOf(write.grp) }) });
    pending.added.push(...alike.map(() => ({ ...row, values: { ...row.values }, origins })));
    return writer.apply({ kind: 'update', v, values: row.values });
  }

  private async stamp(
    stamp: Stamp,
    writer: Writer,
    age: number,
    old: Values | undefined,
  ): Promise<Pick<SourceRow, 'values' | 'origins'>> {
    const rows = this.table.rows.map(({ values }) => values);
    const [at, seq] = [highest(rows, 'at'), highest(rows, 'seq')];
    if (stamp === 'null') return { values: { at: null, seq: null }, origins: {} };
    if (stamp === 'kept' && old) return { values: {}, origins: {} };
    if (stamp === 'tied' && at !== undefined) return { values: { at: timeText(at), seq: textOf(seq) }, origins: {} };
    if (stamp === 'backdated') {
      const values = { at: timeText(this.longAgo + ++this.serial * 60_000), seq: String(this.serial - 1000) };
      return { values, origins: {} };
    }
    const lagging = stamp === 'lagging';
    return {
      values: { at: timeText((await writer.clock()) - age - (lagging ? LAG : 0)), seq: String(++this.counters.seq) },
      origins: { at: age > 0 ? 'old transaction' : lagging ? 'lagging clock' : 'clock', seq: 'counter' },
    };
  }

  /** A version with values of its own in `v` and in every loose field, each as large as the field allows. */
  private newRow(values: Values): SourceRow {
    const serial = ++this.serial;
    const samples = { integer: `${serial}`, bigint: `${2 ** 40 + serial}`, 'varchar(8)': `é${serial}` };
    const loose = this.looseFields.map(({ name, type }) => [
      name,
      serial % 5 === 0 ? null : (Reflect.get(samples, type) ?? `a longer text ${serial}`),
    ]);
    return {
      values: { ...values, ...Object.fromEntries(loose), v: `v${serial}` },
      writtenAfter: this.loads,
      committedAfter: this.loads,
      origins: {},
    };
  }

  private async restore(values: Values): Promise<void> {
    const row = this.newRow(values);
    await this.source.apply({ kind: 'insert', values: row.values });
    this.table.rows.push(row);
  }

  private async alter(step: Exclude<Step, Write | { do: 'begin' | 'set' }>): Promise<void> {
    const { table, source } = this;
    if (step.do === 'truncate') {
      await source.apply({ kind: 'truncate' });
      table.rows = [];
      this.replaced = this.traits.hasTables;
      this.counters = { id: 0, seq: 0 };
      for (let grp = 0; grp < step.rows; grp++) await this.writeAtOnce({ do: 'insert', grp, stamp: step.stamp });
    } else if (step.do === 'recreate') {
      const rows = [...new Map(table.rows.map(({ values }) => [values.id, values])).values()];
      await source.apply({ kind: 'drop' });
      Object.assign(table, { rows: [], primaryKey: step.primaryKey && this.traits.hasPrimaryKeys });
      table.fields.forEach((field) => delete field.loadedAs);
      this.replaced = this.traits.hasTables;
      await source.apply({ kind: 'create' });
      for (const values of rows.slice(0, rows.length - step.without)) await this.restore(values);
    } else if (step.do === 'add field') {
      const field: Field = { name: `f${++this.serial}`, type: 'integer' };
      const value = step.filled ? '7' : null;
      table.fields.push(field);
      table.rows.forEach(({ values }) => (values[field.name] = value));
      this.altered = true;
      await source.apply({ kind: 'add', field, value });
    } else {
      const field = this.looseFields[step.field % this.looseFields.length];
      if (field) await this.alterField(step.do, field);
    }
  }

  private async alterField(how: 'drop field' | 'rename field' | 'widen field', field: Field): Promise<void> {
    const { table, source } = this;
    const from = field.name;
    this.altered = true;
    if (how === 'widen field') {
      field.type = field.type.startsWith('varchar') ? 'varchar(40)' : 'bigint';
      return source.apply({ kind: 'retype', field });
    }
    if (how === 'rename field') field.name = `f${++this.serial}`;
    else table.fields = table.fields.filter((other) => other !== field);
    for (const row of table.rows) {
      const { [from]: value = null, ...others } = row.values;
      row.values = how === 'rename field' ? { ...others, [field.name]: value } : others;
    }
    return source.apply(how === 'rename field' ? { kind: 'rename', field, from } : { kind: 'remove', field });
  }
}

function textOf(number: number | null | undefined): string | null {
  return number == null ? null : String(number);
}
