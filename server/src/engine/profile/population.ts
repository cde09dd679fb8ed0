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

export async function measure(session: Session, subject: Subject): Promise<Population> {
  const { table, rows: known } = subject;
  if (known !== undefined && known <= FEW_ROWS) return { ...subject, rows: known, isCounted: true, pages: known };
  const { rows } = await session.query(
    `select pg_relation_size($1::regclass) / current_setting('block_size')::integer as pages`,
    [table],
  );
  const pages = Number(rows[0]?.pages);
  if (known !== undefined) return { ...subject, rows: known, isCounted: true, pages };
  const count = async (share: number): Promise<number> =>
    Number((await session.query(`select count(*) as rows from ${somePages(table, share)}`)).rows[0]?.rows) / share;
  const estimate = pages > PAGES_COUNTED ? Math.round(await count(PAGES_DRAWN_FROM / pages)) : 0;
  if (estimate > ROWS_COUNTED) return { ...subject, rows: estimate, isCounted: false, pages };
  return { ...subject, rows: await count(1), isCounted: true, pages };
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
