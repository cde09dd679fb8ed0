/**
 * A partial record carries the marker of an unchanged value. While one is its key's newest, it is kept, after the
 * records that its values came from: a record that comes late may belong between them.
 */
import { columnList, columnOf } from '../../target/columns';
import { keyList } from '../../target/keys';
import { keyOf, nameOf, type Definition } from './definition';
import {
  bestFirst,
  completed,
  IS_DELETED,
  KIND,
  KINDS,
  originOf,
  PLACE,
  POSITION,
  QUEUED_AT,
  tracedEntries,
} from './history';
import { isMarker, isPartial, markableColumns } from './markers';
import { sameKey } from './merge-statements';
import { recordText } from './records';
import { privateNames } from './state';

const WINS = '_tidemark_wins';
const IS_NEEDED = '_tidemark_needed';
const HAS_MARKER = '_tidemark_has_marker';

/**
 * Runs before the merge, which then needs to know nothing of markers: it fills in the waiting records that will win,
 * and the merged rows that a late record has a value for. It selects the number of those rows, and of the keys with a
 * marker and no earlier value. It joins tables only by an index, so that no estimate can make it quadratic.
 */
export function completeRecords(id: number, definition: Definition, records: string, nullKeys: boolean): string {
  const { queue, partials, tombstones } = privateNames(id);
  const markable = markableColumns(definition);
  if (markable.length === 0) return 'select 0, 0';
  const table = nameOf(definition.objects.table);
  const key = keyList(keyOf(definition), 's');
  const same = sameKey(definition, nullKeys);
  const touched = (relation: string): string => `${relation} t where exists (select from keys s where ${same})`;
  const history = {
    merged: touched(table),
    partials: touched(partials),
    tombstones: touched(tombstones),
    waiting: 'waiting t',
  };
  const marks = markable.map((column) => isMarker(definition, column, 's'));
  const origins = marks.map((mark, at) => `case when ${mark} then s.${originOf(at)} end`);
  const fill = markable.map((column, at) => `${columnOf(undefined, column)} = s.${completed(at)}`).join(', ');
  const filled = `row(${markable.map((_, at) => `s.${completed(at)}`).join(', ')})::text collate "C"`;
  const stays = `s.${KIND} = ${KINDS.values}${definition.deleteType === 'hard' ? ` and not s.${IS_DELETED}` : ''}`;
  const lacksOrigin = marks.map((mark, at) => `${mark} and s.${originOf(at)} is null`).join(' or ');
  return `with waiting as materialized (
      select * from (select s.*, bool_or(${isPartial(definition, 's')}) over (partition by ${key}) as ${HAS_MARKER}
        from (${records}) s) s
      where s.${HAS_MARKER} or exists (select from ${partials} t where ${same})),
    keys as materialized (select distinct on (${key}) ${columnList(keyOf(definition), 's')} from waiting s),
    traced as materialized (
      select s.*, row_number() over best = 1 as ${WINS}, s.${POSITION} = any (first_value(
        case when ${stays} and ${isPartial(definition, 's')} then array[s.${POSITION}, ${origins.join(', ')}] end) over best) as ${IS_NEEDED}
      from (${tracedEntries(definition, history)}) s window best as (partition by ${key} order by ${bestFirst('s')})),
    forgotten as (delete from ${partials} t using keys s where ${same}),
    kept as (
      insert into ${partials} (${columnList(definition.columns)}, ${KIND})
      select ${columnList(definition.columns, 's')}, s.${KIND} from traced s where s.${IS_NEEDED} order by s.${POSITION}),
    filled as (
      update ${queue} t set ${fill} from traced s
      where s.${WINS} and ${isPartial(definition, 's')} and t.ctid = s.${QUEUED_AT}),
    amended as (
      update ${table} t set ${fill} from traced s
      where s.${WINS} and s.${PLACE} is not null and ${stays} and ${same} and ${filled} <> ${recordText(markable, 't')}
      returning 1)
    select (select count(*) from amended), count(*) from traced s
    where s.${WINS} and s.${QUEUED_AT} is not null and ${stays} and (${lacksOrigin})`;
}
