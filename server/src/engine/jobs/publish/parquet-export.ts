import type { Session } from '../../../db/common/session';
import { columnOf, type Column } from '../../target/columns';
import { typeParts } from '../../target/types';
import { BinaryRows } from './binary-rows';
import type { Draft } from './draft';
import { ByteWriter, ParquetWriter } from './hyparquet-writer.js';
import { needsDigits, parquetColumn, type Digits, type ParquetColumn } from './parquet-columns';

/** The clauses of a query, in which `row` has the columns. */
export interface Rows {
  columns: Column[];
  row: string;
  from: string;
  order: string;
}

type Sink = Pick<Draft, 'write'>;

/** The memory that a row group's values may take, and what each takes beside its bytes. */
const GROUP_BYTES = 48 * 2 ** 20;
const VALUE_BYTES = 100;

/** Answers with the number of rows. */
export function exportParquet(session: Session, rows: Rows, draft: Sink): Promise<number> {
  const copy = async (): Promise<number> => {
    await session.query('set transaction read only');
    await session.query('set local intervalstyle = iso_8601');
    const digits = await measureDigits(session, rows);
    const columns = rows.columns.map((column) => parquetColumn(column, digits.get(column)));
    const values = columns.map((column) => column.select(columnOf(rows.row, column)));
    const file = new ParquetFile(columns, draft);
    const select = `select ${values.join(', ')}\n${rows.from}${rows.order}`;
    const count = await session.copyOut(select, 'format binary', (chunk) => file.add(chunk));
    await file.finish();
    return count;
  };
  return session.transaction(copy, { rollBack: true });
}

async function measureDigits(session: Session, { columns, row, from }: Rows): Promise<Map<Column, Digits>> {
  const open = columns.filter(needsDigits);
  if (open.length === 0) return new Map();
  const measures = open.map((column, index) => {
    const value = columnOf(row, column);
    const most = (measure: (number: string) => string): string =>
      typeParts(column.type).array
        ? `max((select max(${measure('n')}) from unnest(${value}) as n))`
        : `max(${measure(value)})`;
    const whole = most((number) => `length(ltrim(trunc(${number})::text, '-0'))`);
    return `concat(${whole}, ',', ${most((number) => `min_scale(${number})`)}) as "${index}"`;
  });
  const [found] = (await session.query(`select ${measures.join(', ')}\n${from}`)).rows;
  return new Map(
    open.map((column, index) => {
      const [whole = 0, scale = 0] = (found?.[index] ?? '').split(',').map(Number);
      return [column, { whole, scale }];
    }),
  );
}

class ParquetFile {
  private readonly rows = new BinaryRows();
  private readonly bytes = new ByteWriter();
  private readonly writer: ParquetWriter;
  private group: unknown[][];
  private size = 0;

  constructor(
    private readonly columns: ParquetColumn[],
    private readonly draft: Sink,
  ) {
    const schema = [{ name: 'schema', num_children: columns.length }, ...columns.flatMap((column) => column.schema)];
    this.writer = new ParquetWriter({ writer: this.bytes, schema });
    this.group = columns.map(() => []);
  }

  async add(chunk: Buffer): Promise<void> {
    for (const row of this.rows.push(chunk)) {
      this.columns.forEach((column, index) => {
        const bytes = row[index];
        const value = bytes ? column.convert(bytes) : null;
        this.group[index]?.push(value);
        this.size += (bytes?.length ?? 0) + VALUE_BYTES * (Array.isArray(value) ? value.length + 1 : 1);
      });
      if (this.size >= GROUP_BYTES) await this.writeGroup();
    }
  }

  async finish(): Promise<void> {
    await this.writeGroup();
    // Older readers know only the converted type, which is safe to add now that the values are written.
    for (const element of this.writer.schema)
      if (element.logical_type?.type === 'JSON') element.converted_type = 'JSON';
    await this.writer.finish();
    await this.flush();
  }

  private async writeGroup(): Promise<void> {
    const columnData = this.columns.map(({ name, schema }, index) => {
      const { type, logical_type: logical } = schema.at(-1) ?? {};
      return {
        name,
        data: this.group[index] ?? [],
        // The library's dictionary takes -0 for 0.
        encoding: type === 'FLOAT' || type === 'DOUBLE' ? ('PLAIN' as const) : undefined,
        // The bounds of JSON can't be shortened, and would put whole documents in the footer.
        statistics: logical?.type !== 'JSON',
      };
    });
    await this.writer.write({ columnData, rowGroupSize: Number.MAX_SAFE_INTEGER });
    this.group = this.columns.map(() => []);
    this.size = 0;
    await this.flush();
  }

  private async flush(): Promise<void> {
    const chunk = Buffer.from(this.bytes.getBuffer());
    this.bytes.index = 0;
    await this.draft.write(chunk);
  }
}
