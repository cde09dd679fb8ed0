import { columnList, columnOf } from '../../target/columns';
import { DELETED, nameOf, type Definition } from './definition';
import { currentRows, IS_DELETED, KIND, KINDS } from './history';
import { isValid } from './records';
import { privateNames } from './state';

export function streamQuery(id: number, definition: Definition): string {
  return `select ${columnList(definition.columns)} from ${privateNames(id).queue}`;
}

/**
 * The merge table with the stream applied, with the columns `shown`. It has no join, so that no estimate can make it
 * quadratic, and a condition on the key reaches the indexes.
 */
export function currentQuery(id: number, definition: Definition, shown: string[]): string {
  const { queue, tombstones, partials } = privateNames(id);
  const soft = definition.deleteType === 'soft';
  const history = {
    merged: `${nameOf(definition.objects.table)} t`,
    partials: `${partials} t`,
    tombstones: `${tombstones} t`,
    waiting: `${queue} t where ${isValid(definition, 't')}`,
  };
  const output = shown.map((name) =>
    soft && name === DELETED ? `s.${IS_DELETED} as ${DELETED}` : columnOf('s', { name }),
  );
  return `select ${output.join(', ')} from (${currentRows(definition, history)}) s
where ${soft && definition.showSoftDeletes ? `s.${KIND} <> ${KINDS.tombstone}` : `not s.${IS_DELETED}`}`;
}
