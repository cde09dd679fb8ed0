import type { Session } from '../../db/session';
import type { Column } from '../load/columns';

/** A table of more pages is not counted, but estimated from this many. */
const PAGES_COUNTED = 25_000;
/** Rows are drawn from about this many pages: enough that neighbours, which tend to be alike, rarely meet. */
const PAGES_DRAWN_FROM = 2000;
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
}

export interface Population extends Subject {
  rows: number;
  pages: number;
}

export async function measure(session: Session, subject: Subject): Promise<Population> {
  const { rows } = await session.query(
    `select pg_relation_size($1::regclass) / current_setting('block_size')::integer as pages`,
    [subject.table],
  );
  const pages = Number(rows[0]?.pages);
  const share = Math.min(1, PAGES_COUNTED / pages);
  const counted = await session.query(`select count(*) as rows from ${somePages(subject.table, share)}`);
  return { ...subject, pages, rows: Math.round(Number(counted.rows[0]?.rows) / share) };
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
