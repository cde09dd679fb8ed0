import type { Session } from '../../../db/common/session';
import { quoteText } from '../../../sql/quote';
import { CLEANED_ROWS } from '../../state/cleaned-rows';
import { readTableState, writeTableState } from '../../state/tables';
import { columnList, columnOf, ROW_HASH } from '../../target/columns';
import type { TableName } from '../../target/inspect-table';
import { digestsOf } from '../../write/row-hashes/cleaned';
import { columnNamed, identityColumns, keyOf, liveColumns, stagingRows, typeOf, type Definition } from './definition';
import { isValid } from './records';
import { privateNames, type Deployment } from './state';

export function stagingName({ staging }: Pick<Definition, 'staging'>): TableName {
  return { schema: staging.schema, table: staging.name };
}

/**
 * Removes the merged staging rows at or below `horizon` whose key has nothing waiting, and answers with their number. The
 * caller holds the table's lock and the one that a load of staging takes. It is one statement, whose snapshot shows a
 * writer's record in both staging and the queue, or in neither.
 */
export async function cleanStaging(session: Session, deployment: Deployment, horizon: string): Promise<number> {
  const { definition } = deployment;
  const timestamp = columnNamed(definition, definition.timestampField);
  const removal = `delete from ${stagingRows(definition)} s
    where ${columnOf('s', timestamp)} <= $1::${typeOf(timestamp)} and ${isValid(definition, 's')}
      and ${nothingWaits(deployment)}`;
  const isAppended = liveColumns(definition).some(({ name }) => name === ROW_HASH);
  const removed = isAppended
    ? await removeAppended(session, definition, removal, horizon)
    : (await session.query(removal, [horizon])).count;
  if (removed > 0)
    await session.query('update _tidemark.replicas set cleaned = true where name = $1', [deployment.name]);
  return removed;
}

/** Keys with a NULL are compared apart, because only plain equality can be hashed. */
function nothingWaits({ id, definition }: Deployment): string {
  const key = keyOf(definition);
  const { queue } = privateNames(id);
  const same = (operator: string): string =>
    key.map((column) => `${columnOf('q', column)} ${operator} ${columnOf('s', column)}`).join(' and ');
  return `not exists (select from ${queue} q where ${same('=')})
    and (num_nulls(${columnList(key, 's')}) = 0 or not exists (select from ${queue} q where ${same('is not distinct from')}))`;
}

/** Leaves the `append` load a note of each row, and of the table's being empty on purpose. */
async function removeAppended(
  session: Session,
  definition: Definition,
  removal: string,
  horizon: string,
): Promise<number> {
  const name = stagingName(definition);
  const fields = identityColumns(definition);
  const identity = fields.map((column) => `${quoteText(column.name)}, ${columnOf('s', column)}::text`).join(', ');
  const state = await readTableState(session, name);
  const others = liveColumns(definition).flatMap((column) => {
    const loaded = state.lastLoad?.columns.find((it) => it.name === column.name);
    return loaded && !fields.includes(column) ? { ...column, since: loaded.since } : [];
  });
  const { rows } = await session.query(
    `with gone as (
       ${removal}
       returning s.${ROW_HASH} as hash, jsonb_build_object(${identity}) as identity, ${digestsOf('s', others)} as digests),
     noted as (
       insert into ${CLEANED_ROWS} (target_schema, target_table, hash, identity, digests)
       select distinct on (hash) $2, $3, hash, identity, digests from gone where hash is not null)
     select count(*) as removed from gone`,
    [horizon, name.schema, name.table],
  );
  const removed = Number(rows[0]?.removed);
  if (removed === 0 || !state.lastLoad) return removed;
  const left = await session.query(`select from ${stagingRows(definition)} limit 1`);
  if (left.count === 0)
    await writeTableState(session, name, { ...state, lastLoad: { ...state.lastLoad, hadRows: false } });
  return removed;
}
