import { respellings, targetName } from '../../catalog/metadata/names';
import { entryRelyingOn, goneRemedy } from '../../catalog/sources/gone-fields';
import { leadsTo } from '../../db/common/same-database';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import type { LoadPlan } from '../read/plan';
import { fieldsByColumn } from '../state/held-columns';
import type { LastLoad } from '../state/tables';
import { LOADED_AT } from '../target/columns';
import type { TargetTable } from '../target/inspect-table';

const REMEDY = 'Set another "table" on the object, or another "schema" on its source.';

export function isMadeByLoad(table: TargetTable, last: LastLoad | null): boolean {
  return last?.tableOid === table.oid || table.columns.some((column) => column.name === LOADED_AT);
}

/** A load overwrites and deletes rows, so it takes over an existing table only if that is empty or one that it made. */
export function refuseForeignTable(plan: LoadPlan, table: TargetTable, hasRows: boolean, last: LastLoad | null): void {
  if (isMadeByLoad(table, last) || !hasRows) return;
  throw new Failure(`${plan.table} already exists in the target, with rows that Tidemark did not load. ${REMEDY}`);
}

export function refuseNonTable(plan: LoadPlan, table: TargetTable): void {
  if (!table.isTable) throw new Failure(`${plan.table} already exists in the target, and is not a table. ${REMEDY}`);
}

/** Sources are only read, also when the target is the same database. */
export async function refuseSourceTable(plan: LoadPlan, target: Session): Promise<void> {
  const { schema, name } = plan.object.metadata;
  if (schema !== plan.name.schema || name !== plan.name.table || !(await leadsTo(target, plan.snapshot))) return;
  throw new Failure(`${plan.table} would be loaded onto itself, as source and target are one database. ${REMEDY}`);
}

/** The target remembers which fields were kept out, also where the metadata file was deleted or is another's. */
export function refuseLostExclusion({ object }: LoadPlan, last: LastLoad | null): void {
  if (!last) return;
  const present = object.metadata.fields.map(({ name }) => name);
  const fieldOf = fieldsByColumn(last);
  const before = [...last.excluded, ...last.columns.map(({ name }) => fieldOf(name))];
  const respelt = respellings(before, present);
  const known = new Set([...before, ...respelt.values()].map(targetName));
  const successors = present.filter((name) => !known.has(targetName(name)));
  for (const name of last.excluded.filter((excluded) => !present.includes(excluded) && !respelt.has(excluded))) {
    const gone = { object: object.metadata, name, successors };
    if (!entryRelyingOn(object, gone)) continue;
    throw new Failure(`Field \`${name}\` was disabled at the last load, and is gone. ${goneRemedy(object, gone)}`);
  }
}
