import { columnList, columnOf } from '../load/columns';
import { keyList } from '../load/keys';
import { DELETED, keyOf, nameOf, tombstoneColumns, typeOf, type Definition } from './definition';
import { isValid, newestFirst, orderTerms, rankOf, RANKS, versionTerms } from './records';
import { privateNames } from './state';

const RANK = '_tidemark_rank';
const IS_DELETED = '_tidemark_deleted';
/** A remembered delete wins a tie as any delete does, but has no values to give. */
const TOMBSTONE = RANKS.delete + 1;

export function streamQuery(id: number, definition: Definition): string {
  return `select ${columnList(definition.columns)} from ${privateNames(id).queue}`;
}

/**
 * The merge table with the stream applied, with the columns `shown`. It has no join, so that no estimate can make it
 * quadratic, and a condition on the key reaches the indexes.
 */
export function currentQuery(id: number, definition: Definition, shown: string[]): string {
  const { queue, tombstones } = privateNames(id);
  const { columns, deleteType, showSoftDeletes } = definition;
  const key = keyList(keyOf(definition), 's');
  const remembered = tombstoneColumns(definition);
  const padded = columns.map((column) =>
    remembered.includes(column) ? columnOf('s', column) : `null::${typeOf(column)}`,
  );
  const records = `select ${columnList(columns, 's')}, ${rankOf(definition, 's')} as ${RANK}`;
  const soft = deleteType === 'soft';
  const output = shown.map((name) =>
    soft && name === DELETED ? `s.${IS_DELETED} as ${DELETED}` : columnOf('s', { name }),
  );
  return `select ${output.join(', ')} from (
  select distinct on (${key}) s.*, first_value(s.${RANK}) over (
    partition by ${key} order by ${newestFirst([...versionTerms(definition, 's'), `s.${RANK}`])}) >= ${RANKS.delete} as ${IS_DELETED}
  from (
    ${records} from ${nameOf(definition.objects.table)} s
    union all ${records} from ${queue} s where ${isValid(definition, 's')}
    union all select ${padded.join(', ')}, ${TOMBSTONE} from ${tombstones} s) s
  order by ${key}, greatest(s.${RANK}, ${RANKS.update}), ${newestFirst(orderTerms(definition, 's', `s.${RANK}`))}) s
where ${soft && showSoftDeletes ? `s.${RANK} < ${TOMBSTONE}` : `not s.${IS_DELETED}`}`;
}
