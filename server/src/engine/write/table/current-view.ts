/** The view `<table>_current` of a history, which has all the table's columns. */
import { currentViewName } from '../../../catalog/metadata/names';
import { Failure } from '../../../protocol/failure';
import { qualifiedName } from '../../../sql/quote';
import type { LoadPlan } from '../../read/plan';
import { columnList, isPresent, VALID_TO } from '../../target/columns';
import { inspectTable, type TableName } from '../../target/inspect-table';
import type { Script } from '../../target/script';
import { isViewOf, setViewsAside } from '../../target/views';

export function currentViewOf({ schema, table }: TableName): string {
  return qualifiedName(schema, currentViewName(table));
}

/** Nothing where the table has none, or something else has the name. */
export async function ownCurrentView(
  { session }: Script,
  { schema, table }: TableName,
): Promise<{ name: string; columns: string[] } | undefined> {
  const name = currentViewOf({ schema, table });
  const found = await inspectTable(session, { schema, table: currentViewName(table) });
  if (!found || !(await isViewOf(session, name, qualifiedName(schema, table)))) return undefined;
  return { name, columns: found.columns.map((column) => column.name) };
}

/** Leaves a view that is as it should be alone. `change` alters the table in a way that the view would stand in the way of. */
export async function defineCurrentView(script: Script, plan: LoadPlan, change?: () => Promise<void>): Promise<void> {
  const view = currentViewOf(plan.name);
  const namesOf = async (name: TableName): Promise<string | undefined> => {
    const found = await inspectTable(script.session, name);
    return found && columnList(found.columns);
  };
  const shown = await namesOf({ ...plan.name, table: currentViewName(plan.name.table) });
  if (shown !== undefined && !(await isViewOf(script.session, view, plan.table))) {
    throw new Failure(
      `${view} already exists, and is no view of ${plan.table}. Rename it, or set another "table" on the object.`,
    );
  }
  if (!change && shown === (await namesOf(plan.name))) return;
  const restore = await setViewsAside(
    script,
    shown === undefined ? [] : [{ relation: view }],
    `The columns of ${view} have to change.`,
  );
  await change?.();
  await script.run(`create view ${view} as select * from ${plan.table} where ${isPresent(VALID_TO)}`);
  await restore();
}
