import { columnOf, type Column } from '../load/columns';
import { isSortable, isText } from '../load/types';
import { numberText, placeOnScale, valueAt, WHOLE_SCALES } from './scales';

/** A longer value is cut short. */
export const PROFILE_CHARACTERS = 200;
const TOP_VALUES = 10;
const BUCKETS = 10;
/** Past this a sum of squares can overflow even a numeric, so such a field gets no mean, deviation or histogram. */
const LARGEST = '1e60000';

/** What the query finds in the rows that it reads, for one column that is not all NULL. */
export interface Figures {
  column: number;
  values: number;
  distinct: number;
  /** The values that occur once. */
  singles: number;
  min: string;
  max: string;
  low: string | null;
  high: string | null;
  mean: string | null;
  deviation: string | null;
  top: { value: string; count: number }[];
  histogram: { from: string; to: string; count: number }[];
}

/**
 * A query for the number of `rows` and their `figures`. Only the grouping is written out for each column; the rest is
 * shared, since planning is most of what a small table costs.
 */
export function figuresQuery(rows: string, columns: Column[], readOnce: boolean): string {
  const scales = columns.map(({ type }) => placeOnScale('v', type)?.scale ?? 'none');
  const whole = `scale = any ('{${WHOLE_SCALES.join(',')}}')`;
  return `with profiled as ${readOnce ? 'materialized' : 'not materialized'} (${rows}),
  groups (col, n, rank, shown, place) as materialized (${columns.map(groupsOf).join('\n union all ')}),
  totals as (
    select col, ('{${scales.join(',')}}'::text[])[col + 1] as scale, sum(n) as filled, count(*) as kinds,
      count(*) filter (where n = 1) as singles, min(place) as low, max(place) as high
    from groups group by col),
  ranges as materialized (
    select *, case when ${whole} then ceil((high - low + 1) / ${BUCKETS})
      when high > low then (high - low) * ${1 / BUCKETS} else 1 end as width
    from totals where low > -${LARGEST} and high < ${LARGEST}),
  buckets as materialized (
    select col, least(div(place - low, width)::integer, ${BUCKETS - 1}) as bucket, sum(n) as n,
      sum(n * place) filter (where scale in ('integer', 'number', 'length')) as total,
      sum(n * place * place) filter (where scale in ('integer', 'number')) as squares
    from groups join ranges using (col) where place is not null group by 1, 2),
  moments as (
    select col, sum(total) / sum(n) as mean,
      sqrt(abs(sum(n) * sum(squares) - sum(total) * sum(total)) / nullif(sum(n) * (sum(n) - 1), 0)) as deviation
    from buckets group by col),
  histograms as (
    select col, json_agg(json_build_object(
      'from', ${valueAt('start')}, 'to', ${valueAt('stop')}, 'count', coalesce(n, 0)) order by bucket) as histogram
    from (
      select col, scale, bucket, low + bucket * width as start,
        least(high, low + (bucket + 1) * width - (${whole})::integer) as stop
      from ranges, generate_series(0, least(div(high - low, width)::integer, ${BUCKETS - 1})) as bucket
      offset 0) as edges
    left join buckets using (col, bucket) group by col),
  picks as (
    select col, min(shown) filter (where rank = 1) as min, min(shown) filter (where rank = kinds) as max,
      json_agg(json_build_object('value', shown, 'count', n) order by standing)
        filter (where standing <= ${TOP_VALUES}) as top
    from (
      select col, n, rank, shown, kinds, row_number() over (partition by col order by n desc, rank) as standing
      from groups join totals using (col) where n > 1 or rank <= ${TOP_VALUES} or rank = kinds) as candidates
    where standing <= ${TOP_VALUES} or rank in (1, kinds) group by col)
  select (select count(*) from profiled) as rows, to_json(array(
    select json_build_object('column', col, 'values', filled, 'distinct', kinds, 'singles', singles,
      'min', min, 'max', max, 'low', case when scale = 'length' then low::text end,
      'high', case when scale = 'length' then high::text end,
      'mean', ${numberText('mean')}, 'deviation', ${numberText('deviation')},
      'top', top, 'histogram', coalesce(histogram, '[]'))
    from totals join picks using (col) left join moments using (col) left join histograms using (col))) as figures`;
}

/** Each value of a column, with its count and its rank. Texts rank by code point, so that no locale matters. */
function groupsOf(column: Column, index: number): string {
  const name = columnOf(undefined, column);
  const typed = isSortable(column.type) ? name : `${name}::text`;
  const value = isText(column.type) || !isSortable(column.type) ? `${typed} collate "C"` : typed;
  const place = placeOnScale('v', column.type)?.place ?? 'null';
  return `select ${index}, n, row_number() over (order by v), left(v::text, ${PROFILE_CHARACTERS + 1}) collate "C",
      (${place})::numeric
    from (select ${value} as v, count(*) as n from profiled where ${name} is not null group by 1) as counted`;
}
