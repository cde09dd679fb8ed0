import type { Session } from '../../../db/common/session';
import { quoteName } from '../../../sql/quote';
import type { ReadableTable } from '../../copies/readable-table';
import { columnList } from '../../target/columns';
import { keyList } from '../../target/keys';
import type { Draft } from './draft';
import { GUARDED, type Format } from './formats';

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
  const header = format.header(table.columns);
  await draft.write(Buffer.from(header.text));
  const copy = async (): Promise<Exported> => {
    await session.query('set transaction read only');
    await session.query(`set local ${GUARDED} = ${header.guarded}`);
    const rows = await session.copyOut(selectRows(what), format.copyOptions, (chunk) => draft.write(chunk));
    const counted = await session.query(`select current_setting('${GUARDED}') as guarded`);
    return { rows, guarded: Number(counted.rows[0]?.guarded) };
  };
  return session.transaction(copy, { rollBack: true });
}

/** The condition sees a row that has the published columns and no others. */
function selectRows({ table, format, condition }: Export): string {
  const row = quoteName(table.object.table);
  return [
    `select ${format.values(table.columns, row)}`,
    `from (select ${columnList(table.columns)} from ${table.table} where ${table.present}) as ${row}`,
    ...(condition === undefined ? [] : [`where ${condition}`]),
    ...(table.order.length === 0 ? [] : [`order by ${keyList(table.order, row)}`]),
  ].join('\n');
}
