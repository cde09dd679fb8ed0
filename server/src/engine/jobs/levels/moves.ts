import { displayName } from '../../../catalog/metadata/names';
import type { CatalogObject } from '../../../catalog/model/model';
import type { Session } from '../../../db/common/session';
import type { Level, LevelMove } from '../../../protocol/levels';
import { presentTable } from '../../state/former-table';
import { isLower, levelInForce, recordMove, type Standing } from '../../state/levels';
import { openPromotions } from '../../state/promotions';
import { lockTable, readTableState } from '../../state/tables';
import type { TableName } from '../../target/inspect-table';
import { describeRemoval, partsAbove, removeData } from '../../write/removal';

export interface PlannedMove {
  object: CatalogObject;
  report: LevelMove;
  /** The table whose data goes, if any does. */
  clears?: TableName;
}

/** With `lock`, nothing can change what was listed before the transaction ends. */
export async function planMoves(
  session: Session,
  standings: Standing[],
  to: Level,
  lock: boolean,
): Promise<PlannedMove[]> {
  const busy = new Set((await openPromotions(session)).map(({ object }) => object));
  const moves: PlannedMove[] = [];
  for (const standing of standings) {
    const { object } = standing;
    const from = levelInForce(standing);
    const report: LevelMove = {
      name: object.name,
      from,
      to,
      removes: [],
      status: 'succeeded',
      error: null,
      warnings: [],
    };
    if (busy.has(object.name)) report.error = 'A run has promoted it temporarily. Try again when that run has ended.';
    const demotes = isLower(to, from) && !report.error;
    moves.push({ object, report, clears: demotes ? await planRemoval(session, object, report, lock) : undefined });
  }
  return moves;
}

export async function applyMove(
  session: Session,
  { report, clears }: PlannedMove,
  reason: string | undefined,
): Promise<void> {
  if (report.from !== report.to) await recordMove(session, report, reason);
  if (clears) await removeData(session, report.name, clears, partsAbove(report.to));
}

async function planRemoval(
  session: Session,
  object: CatalogObject,
  report: LevelMove,
  lock: boolean,
): Promise<TableName | undefined> {
  const name = await presentTable(session, object);
  if (lock) await lockTable(session, name);
  const { lastLoad } = await readTableState(session, name);
  if (lastLoad && lastLoad.object !== displayName('', object.metadata)) {
    report.warnings.push(`The table ${name.schema}.${name.table} was loaded from another object, so it stays.`);
    return undefined;
  }
  const { removes, dependents } = await describeRemoval(session, object.name, name, partsAbove(report.to));
  report.removes = removes;
  if (dependents.length > 0) {
    report.error = `Its table cannot be dropped, as it is needed by ${dependents.join(', ')}. Drop or change that first.`;
  }
  return name;
}
