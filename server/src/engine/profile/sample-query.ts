import { columnOf } from '../load/columns';
import { drawRows, type Population } from './population';

const SAMPLE_ROWS = 1000;
/** A longer value is cut short. */
export const SAMPLE_CHARACTERS = 1000;
/** Drawn beyond the limit, so that chance does not leave a full sample short. */
const SPARE_ROWS = 200;

/** A query for a sample's `(position, cells)`, in the table's order. Undefined when none is to be kept. */
export function sampleQuery(population: Population, probability: number): string | undefined {
  if (probability === 0) return undefined;
  const { table, rows, columns, values } = population;
  const drawn = drawRows(population, Math.min(rows * probability, SAMPLE_ROWS + SPARE_ROWS));
  const cells = columns.map((column) => `left(${columnOf(undefined, column)}::text, ${SAMPLE_CHARACTERS + 1})`);
  // Of a table that fits whole, no rows have to be left out at random.
  const chosen =
    rows <= SAMPLE_ROWS
      ? drawn
      : `${table} where ctid = any (array(select ctid from ${drawn} order by random() limit ${SAMPLE_ROWS}))`;
  return `select row_number() over (), to_jsonb(array[${cells.join(', ')}]::text[])
    from (select ${values.join(', ')} from ${chosen} limit ${SAMPLE_ROWS}) as sampled`;
}
