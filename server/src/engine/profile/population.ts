import type { Session } from '../../db/session';
import type { Column } from '../load/columns';

/** A table is counted unless it passes both. Some pages say little of one that deletions have left nearly empty. */
const PAGES_COUNTED = 2000;
const ROWS_COUNTED = 50_000;
/** The size of so few rows decides nothing, and is not asked for. */
const FEW_ROWS = 500;
/** Rows are drawn from about this many pages: enough that neighbours, which tend to be alike, rarely meet. */
const PAGES_DRAWN_FROM = 250;
const HASHES = 2 ** 31;

export interface ProfiledColumn extends Column {
  /** The source's name for it. */
  field: string;
}

/** The rows that a profile is about. */
export interface Subject {
  /** Quoted. */
  table: string;
  columns: ProfiledColumn[];
  /** A select list that gives the columns from the table's. */
  values: string[];
  /** Given where this transaction wrote every row, and so knows their number. */
  rows?: number;
}

export interface Population extends Subject {
  rows: number;
  /** False where `rows` is an estimate. */
  isCounted: boolean;
  /** For a table of few rows, only a bound. */
  pages: number;
}

/** Runs in the caller's transaction, for which it turns off compiling: that takes far longer than a profile does. */
export async function measure(session: Session, subject: Subject): Promise<Population> {
  const { table, rows: known } = subject;
  if (known !== undefined && known <= FEW_ROWS) return { ...subject, rows: known, isCounted: true, pages: known };
  const { rows } = await session.query(
    `select pg_relation_size($1::regclass) / current_setting('block_size')::integer as pages,
       set_config('jit', 'off', true), set_config('enable_tidscan', 'on', true)`,
    [table],
  );
  const pages = Number(rows[0]?.pages);
  if (known !== undefined) return { ...subject, rows: known, isCounted: true, pages };
  const estimate = pages > PAGES_COUNTED ? await estimateRows(session, table, pages) : 0;
  if (estimate > ROWS_COUNTED) return { ...subject, rows: estimate, isCounted: false, pages };
  const counted = await session.query(`select count(*) as rows from ${table}`);
  return { ...subject, rows: Number(counted.rows[0]?.rows), isCounted: true, pages };
}

/**
 * From pages at even steps. TABLESAMPLE would leave their number to chance, which alone is an error of several percent.
 */
async function estimateRows(session: Session, table: string, pages: number): Promise<number> {
  const { rows } = await session.query(
    `select sum((select count(*) from ${table}
       where ctid >= format('(%s,0)', page)::tid and ctid < format('(%s,0)', page + 1)::tid)) as rows
     from generate_series(0, ${PAGES_DRAWN_FROM - 1}) as step, floor((step + 0.5) * ${pages} / ${PAGES_DRAWN_FROM}) as page`,
  );
  return Math.round((Number(rows[0]?.rows) * pages) / PAGES_DRAWN_FROM);
}

/** A FROM clause for about `wanted` rows from all over the table. It gives the same rows each time that it is used. */
export function drawRows({ table, rows, pages }: Population, wanted: number): string {
  if (wanted >= rows) return table;
  const ofPages = Math.min(1, Math.max(PAGES_DRAWN_FROM / pages, (4 * wanted) / rows));
  const ofRows = wanted / rows / ofPages;
  return `${somePages(table, ofPages)} where hashtid(ctid) & ${HASHES - 1} < ${Math.floor(ofRows * HASHES)}`;
}

function somePages(table: string, share: number): string {
  return share < 1 ? `${table} tablesample system (${share * 100}) repeatable (0)` : table;
}
