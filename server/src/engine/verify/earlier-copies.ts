import { LOADED_AT } from '../load/columns';
import { keyColumns } from '../load/keys';
import { findEarlierCopies, IS_EARLIER_COPY } from '../load/merge/earlier-copies';
import { unreadRows } from '../load/merge/pairing';
import { hashedColumns } from '../load/merge/row-hash';
import type { RejectedRows } from '../load/rejected-rows';
import { alignSides, type Sides } from './sides';

/** Leaves out the stored rows that a load would keep for rejected rows with no known key. */
export async function withoutEarlierCopies(sides: Sides, rejects: RejectedRows): Promise<Sides> {
  const { script, plan, table, incoming, shared } = sides;
  const types = new Map(table.columns.map(({ name, type }) => [name, type]));
  const isUpToDate = types.has(LOADED_AT) && shared.every(({ name, type }) => types.get(name) === type);
  if (!rejects.hasUnknownKeys || !isUpToDate) return sides;
  const columns = hashedColumns(plan, shared);
  const unread = unreadRows(sides, plan.key.length > 0 ? keyColumns(plan.key, shared) : columns);
  const copies = await findEarlierCopies({ ...sides, rejects, last: null }, columns, unread);
  return copies ? alignSides(script, plan, table, incoming, `not ${IS_EARLIER_COPY}`) : sides;
}
