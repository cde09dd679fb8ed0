import type { Session } from '../../db/common/session';
import { readInto, type Read, type RowsRead } from '../read/read-into';
import { convertedValues, STAGE } from '../read/stage';
import { columnOf, isPresent, type Column, type EndColumn } from '../target/columns';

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
  /** Where some of the table's rows are deleted ones, or earlier versions. */
  end?: EndColumn;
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
  const estimate = pages > PAGES_COUNTED ? await estimateRows(session, subject, pages) : 0;
  if (estimate > ROWS_COUNTED) return { ...subject, rows: estimate, isCounted: false, pages };
  const counted = await session.query(`select count(*) as rows from ${presentRows(subject)}`);
  return { ...subject, rows: Number(counted.rows[0]?.rows), isCounted: true, pages };
}

/**
 * From pages at even steps. TABLESAMPLE would leave their number to chance, which alone is an error of several percent.
 */
async function estimateRows(session: Session, { table, end }: Subject, pages: number): Promise<number> {
  const { rows } = await session.query(
    `select sum((select count(*) from ${table}
       where ${isPresent(end)} and ctid >= format('(%s,0)', page)::tid and ctid < format('(%s,0)', page + 1)::tid)) as rows
     from generate_series(0, ${PAGES_DRAWN_FROM - 1}) as step, floor((step + 0.5) * ${pages} / ${PAGES_DRAWN_FROM}) as page`,
  );
  return Math.round((Number(rows[0]?.rows) * pages) / PAGES_DRAWN_FROM);
}

/** A FROM clause for about `wanted` rows from all over the table. It gives the same rows each time that it is used. */
export function drawRows(population: Population, wanted: number): string {
  const { table, end, rows, pages } = population;
  if (wanted >= rows) return presentRows(population);
  const ofPages = Math.min(1, Math.max(PAGES_DRAWN_FROM / pages, (4 * wanted) / rows));
  const ofRows = wanted / rows / ofPages;
  return `${somePages(table, ofPages)} where ${isPresent(end)} and hashtid(ctid) & ${HASHES - 1} < ${Math.floor(ofRows * HASHES)}`;
}

function somePages(table: string, share: number): string {
  return share < 1 ? `${table} tablesample system (${share * 100}) repeatable (0)` : table;
}

/** The `wanted` columns that a target table has, with the types that they have there. */
export async function tableSubject(
  session: Session,
  table: string,
  wanted: { name: string; field: string }[],
): Promise<Subject> {
  const { rows } = await session.query<Column>(
    `select attname as name, format_type(atttypid, atttypmod) as type from pg_attribute
     where attrelid = $1::regclass and attnum > 0 and not attisdropped`,
    [table],
  );
  const types = new Map(rows.map(({ name, type }) => [name, type]));
  const columns = wanted.flatMap((column) => {
    const type = types.get(column.name);
    return type === undefined ? [] : [{ ...column, type }];
  });
  return subjectOf(table, columns);
}

export function subjectOf(table: string, columns: ProfiledColumn[]): Subject {
  return { table, columns, values: columns.map((column) => columnOf(undefined, column)) };
}

/** Reads all that the filter lets through into the stage, which goes when the transaction ends. */
export async function stagedSubject(read: Read): Promise<RowsRead & { subject: Subject }> {
  const { plan } = read;
  const done = await readInto(read);
  const { incoming, rows } = done;
  const columns = incoming.map((column, index) => ({
    ...column,
    field: plan.columns[index]?.field.name ?? column.name,
  }));
  return { ...done, subject: { table: STAGE, columns, values: convertedValues(plan, incoming, incoming), rows } };
}

const SAMPLE_ROWS = 1000;
/** A longer value is cut short. */
export const SAMPLE_CHARACTERS = 1000;
/** Drawn beyond the limit, so that chance does not leave a full sample short. */
const EXTRA_ROWS = 200;

/** A query for a sample's `(position, cells)`, in the table's order. Undefined when none is to be kept. */
export function sampleQuery(population: Population, probability: number): string | undefined {
  if (probability === 0) return undefined;
  const { table, rows, columns, values } = population;
  const drawn = drawRows(population, Math.min(rows * probability, SAMPLE_ROWS + EXTRA_ROWS));
  const cells = columns.map((column) => `left(${columnOf(undefined, column)}::text, ${SAMPLE_CHARACTERS + 1})`);
  // Of a table that fits whole, no rows have to be left out at random.
  const chosen =
    rows <= SAMPLE_ROWS
      ? drawn
      : `${table} where ctid = any (array(select ctid from ${drawn} order by random() limit ${SAMPLE_ROWS}))`;
  return `select row_number() over (), to_jsonb(array[${cells.join(', ')}]::text[])
    from (select ${values.join(', ')} from ${chosen} limit ${SAMPLE_ROWS}) as sampled`;
}

/** A FROM clause for all the subject's rows. */
export function presentRows({ table, end }: Subject): string {
  return end ? `${table} where ${isPresent(end)}` : table;
}
