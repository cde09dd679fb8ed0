import type { QueryOptions, Result, Value } from '../../common/session';

export interface Answer {
  columns: string[];
  /** Each column's type and its modifier, as numbers. */
  types?: [number, number][];
  rows: Value[][];
  /** Rows returned or changed. */
  count: number;
  /** The first word of the command tag, such as `COMMIT`. */
  command: string;
}

/** What a server and the embedded database have in common, so that all the SQL in this folder serves both. */
export interface Connection {
  /** The connection's name in the catalog. */
  readonly name: string;
  readonly usable: boolean;
  /** Given where connections share a session, and true also when the transaction is another's. */
  readonly inTransaction?: boolean;
  /** Runs exactly one statement. */
  run(sql: string, parameters?: Value[], options?: QueryOptions): Promise<Answer>;
  /** Runs any number of statements in one round trip, and answers for the last. */
  runAll(sql: string): Promise<Answer>;
  identity(): Promise<string>;
  close(): Promise<void>;
}

export function columnsOf(
  fields: { name: string; dataTypeID: number; dataTypeModifier: number }[],
): Pick<Answer, 'columns' | 'types'> {
  return {
    columns: fields.map(({ name }) => name),
    types: fields.map(({ dataTypeID, dataTypeModifier }) => [dataTypeID >>> 0, dataTypeModifier]),
  };
}

export function resultOf<Row>({ columns, rows, count }: Answer): Result<Row> {
  const records = rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])) as Row);
  return { rows: records, count };
}

/** The answer to a statement that always returns one row. */
export function onlyRow<Row>(answer: Answer): Row {
  const [row] = resultOf<Row>(answer).rows;
  if (row === undefined) throw new Error(`${answer.command} returned no row.`);
  return row;
}

/** Ends a transaction whose outcome no longer matters. Should that fail, closing the connection ends it as well. */
export async function abandon(connection: Connection, sql = 'rollback'): Promise<void> {
  if (connection.usable) await connection.runAll(sql).catch(() => connection.close());
}
