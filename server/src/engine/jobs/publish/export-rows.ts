import type { Session } from '../../../db/common/session';
import { quoteName } from '../../../sql/quote';
import type { ReadableTable } from '../../copies/readable-table';
import { columnList } from '../../target/columns';
import { keyList } from '../../target/keys';
import type { Draft } from './draft';
import { GUARDED, type Format, type TextFormat } from './formats';

export interface Export {
  table: ReadableTable;
  format: Format;
  /** Bound and bracketed. */
  condition?: string;
}

export interface Exported {
  rows: number;
  /** The cells that were changed so that a spreadsheet does not run them. */
  guarded: number;
}

/** Streams the header and the rows into the draft. */
export async function exportRows(session: Session, what: Export, draft: Draft): Promise<Exported> {
  const { table, format } = what;
  if (format === 'parquet') {
    const { exportParquet } = await import('./parquet-export.js');
    const row = quoteName(table.object.table);
    const rows = { columns: table.columns, row, from: fromRows(what), order: orderOfRows(table) };
    return { rows: await exportParquet(session, rows, draft), guarded: 0 };
  }
  const header = format.header(table.columns);
  await draft.write(Buffer.from(header.text));
  const copy = async (): Promise<Exported> => {
    await session.query('set transaction read only');
    await session.query(`set local ${GUARDED} = ${header.guarded}`);
    const rows = await session.copyOut(selectRows(what, format), format.copyOptions, (chunk) => draft.write(chunk));
    const counted = await session.query(`select current_setting('${GUARDED}') as guarded`);
    return { rows, guarded: Number(counted.rows[0]?.guarded) };
  };
  return session.transaction(copy, { rollBack: true });
}

function selectRows(what: Export, format: TextFormat): string {
  const { table } = what;
  return `select ${format.values(table.columns, quoteName(table.object.table))}\n${fromRows(what)}${orderOfRows(table)}`;
}

/** The condition sees a row that has the published columns and no others. */
function fromRows({ table, condition }: Export): string {
  const rows = `select ${columnList(table.columns)} from ${table.table} where ${table.present}`;
  return `from (${rows}) as ${quoteName(table.object.table)}${condition === undefined ? '' : `\nwhere ${condition}`}`;
}

function orderOfRows({ order, object }: ReadableTable): string {
  return order.length === 0 ? '' : `\norder by ${keyList(order, quoteName(object.table))}`;
}
