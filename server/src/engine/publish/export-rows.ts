import type { Session } from '../../db/session';
import { quoteName } from '../../sql/quote';
import type { ReadableTable } from '../levels/readable-table';
import { columnList } from '../load/columns';
import { keyList } from '../load/keys';
import type { Draft } from './draft';
import type { Format } from './formats';

export interface Export {
  table: ReadableTable;
  format: Format;
  /** Bound and bracketed. */
  condition?: string;
}

/** Streams the header and the rows into the draft, and answers with the number of rows. */
export async function exportRows(session: Session, what: Export, draft: Draft): Promise<number> {
  const { table, format } = what;
  await draft.write(Buffer.from(format.header(table.columns)));
  const copy = async (): Promise<number> => {
    await session.query('set transaction read only');
    return session.copyOut(selectRows(what), format.copyOptions, (chunk) => draft.write(chunk));
  };
  return session.transaction(copy, { rollBack: true });
}

/** The condition sees a row that has the published columns and no others. */
function selectRows({ table, format, condition }: Export): string {
  const row = quoteName(table.object.table);
  return [
    `select ${format.values(table.columns, row)}`,
    `from (select ${columnList(table.columns)} from ${table.table}) as ${row}`,
    ...(condition === undefined ? [] : [`where ${condition}`]),
    ...(table.order.length === 0 ? [] : [`order by ${keyList(table.order, row)}`]),
  ].join('\n');
}
