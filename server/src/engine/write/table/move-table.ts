import { currentViewName } from '../../../catalog/metadata/names';
import { Failure } from '../../../protocol/failure';
import { qualifiedName } from '../../../sql/quote';
import type { LoadPlan } from '../../read/plan';
import { formerSpelling, formerTable, moveState, respellState } from '../../state/former-table';
import { replicasOf } from '../../state/replicas';
import { endColumnAfter, lockTable, readTableState } from '../../state/tables';
import { renameTable } from '../../target/alter-table';
import { VALID_TO } from '../../target/columns';
import { inspectTable, type TableName } from '../../target/inspect-table';
import type { Script } from '../../target/script';
import { ownCurrentView } from './current-view';

/** Takes a table and all that is remembered of it to the name that `naming` and the source now give. Answers with what it did. */
export async function followTableName(script: Script, plan: LoadPlan): Promise<string[]> {
  const { session } = script;
  const { object, name } = plan;
  const find = async (): Promise<(TableName & { object?: string }) | undefined> =>
    (await formerTable(session, object)) ?? formerSpelling(session, object, plan.snapshot.metadata.objects);
  const from = await find();
  if (!from) return [];
  await lockTable(session, from);
  // A load under the other name may have had the lock.
  if (!(await find())) return [];
  const respell = async (): Promise<void> => {
    if (from.object !== undefined) await respellState(session, { ...from, object: from.object }, object);
  };
  if (from.table === name.table) return respell().then(() => []);

  const old = qualifiedName(from.schema, from.table);
  const { lastLoad } = await readTableState(session, from);
  const hasTable = lastLoad !== null && (await inspectTable(session, from))?.isTable === true;
  const isTaken = (await inspectTable(session, name)) !== undefined;
  if (!hasTable && isTaken) return [];
  if (hasTable) {
    const refusal = (why: string): Failure =>
      new Failure(
        `${old} can't be renamed to "${name.table}", as ${why}. To keep its name, set "table: ${from.table}" on the object.`,
      );
    if (isTaken) throw refusal('the target has something else of that name');
    const [replica] = await replicasOf(session, from);
    if (replica) throw refusal(`${replica.name} merges from it`);
    const view = endColumnAfter(lastLoad) === VALID_TO && (await ownCurrentView(script, from));
    await renameTable(script, old, name.table);
    if (view) await renameTable(script, view.name, currentViewName(name.table));
  }
  await moveState(session, object.name, from, name);
  await respell();
  return hasTable ? [`Table "${from.table}" was renamed to "${name.table}".`] : [];
}
