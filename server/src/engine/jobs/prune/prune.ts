import { nameSelector } from '../../../catalog/sources/selectors';
import { DatabaseFailure } from '../../../db/common/database-failure';
import type { Session } from '../../../db/common/session';
import { Failure } from '../../../protocol/failure';
import type { Leftover, OperationRequests, OperationResults } from '../../../protocol/operations';
import { qualifiedName } from '../../../sql/quote';
import type { JobContext } from '../../runtime/context';
import { findStranded, knownObjects, type Stranded } from '../../runtime/known-objects';
import { Project } from '../../runtime/project';
import { withExistingState } from '../../state/existing-state';
import { readOutcomes } from '../../state/outcomes';
import { readOwners, removeOwner } from '../../state/owners';
import { lockTable, readTableState } from '../../state/tables';
import { LOADED_AT } from '../../target/columns';
import { inspectTable, type TableName } from '../../target/inspect-table';
import { describeRemoval, removeData, type Parts } from '../../write/removal';

/** A drop that waits for a reader would hold up all later ones. */
const LOCK_TIMEOUT = '5s';

export async function prune(
  { selectors, yes = false }: OperationRequests['prune'],
  context: JobContext,
): Promise<OperationResults['prune']> {
  const project = await Project.open(context);
  // After a slip in the catalog, an object only seems to have left it.
  project.refuseErrors(({ source, replication }) => (source ?? replication) !== undefined);
  const [damaged] = project.saved.problems;
  if (damaged) throw new Failure(damaged.message);
  const selected = selectors.map(nameSelector);
  const isWanted = ({ owner, isForeign }: Stranded): boolean =>
    selectors.length === 0 ? !isForeign : selected.some((takes) => takes(owner.object));
  const leftovers = await withExistingState(project.target(), context.signal, async (session) => {
    const owners = await readOwners(session);
    const stranded = findStranded(project, owners, knownObjects(project, owners, await readOutcomes(session)));
    const wanted = stranded.filter(isWanted);
    refuseUnknownUsers(project, wanted);
    const found: Leftover[] = [];
    for (const one of wanted) found.push(await pruneOne(session, one, yes));
    return found.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  });
  return { leftovers: leftovers ?? [], ...project.place };
}

/** A source that was only renamed has no metadata under its new name, and so seems to use none of its tables. */
function refuseUnknownUsers({ catalog, saved }: Project, stranded: Stranded[]): void {
  for (const { name, schema } of catalog.sources.values()) {
    if (saved.metadata.has(name) || !stranded.some(({ owner }) => owner.schema === schema)) continue;
    const message = `The source "${name}" has no metadata file, so it is not known which tables of the schema ${schema} it uses.`;
    throw new Failure(message, { detail: { code: 'extract-needed', source: name } });
  }
}

async function pruneOne(session: Session, stranded: Stranded, yes: boolean): Promise<Leftover> {
  const { owner, hasLeft, tableIsUsed } = stranded;
  const named = { name: owner.object, table: tableIsUsed ? null : `${owner.schema}.${owner.table}` };
  if (stranded.isOnlyCopy) {
    return {
      ...named,
      removes: [],
      status: 'kept',
      reason: 'It has not been loaded into its new table yet. Load it first.',
    };
  }
  const work = async (): Promise<Leftover> => {
    if (yes) await lockTable(session, owner);
    await session.query(`set local lock_timeout = '${LOCK_TIMEOUT}'`);
    const isForeign = !tableIsUsed && (await isSomebodyElses(session, owner, yes));
    const parts: Parts = {
      table: tableIsUsed ? undefined : isForeign ? 'forget' : 'drop',
      rejects: hasLeft,
      profile: !tableIsUsed,
    };
    const { removes, dependents } = await describeRemoval(session, owner.object, owner, parts);
    if (dependents.length > 0) {
      return {
        ...named,
        removes: [],
        status: 'kept',
        reason: `Its table is used by ${dependents.join(', ')}. Drop that first.`,
      };
    }
    if (yes) await removeData(session, owner.object, owner, parts);
    if (yes) await removeOwner(session, owner);
    const reason = isForeign ? `The table ${named.table} stays, because no load of Tidemark's made it.` : null;
    return { ...named, removes, status: yes ? 'removed' : 'listed', reason };
  };
  return session.transaction(work).catch((error: unknown): Leftover => {
    if (!(error instanceof DatabaseFailure && session.usable)) throw error;
    return { ...named, removes: [], status: 'failed', reason: error.message };
  });
}

/** A load takes over an empty table that it finds, and a user can replace one. With `hold`, the answer stays true. */
async function isSomebodyElses(session: Session, name: TableName, hold: boolean): Promise<boolean> {
  if (hold && (await inspectTable(session, name))?.isTable) {
    await session.query(`lock table ${qualifiedName(name.schema, name.table)} in access share mode`);
  }
  const table = await inspectTable(session, name);
  if (!table) return false;
  const { lastLoad } = await readTableState(session, name);
  if (lastLoad?.tableOid !== table.oid || lastLoad.adopted) return true;
  // Older states don't say that they adopted one. A table that a load made got its stamp's default in the same transaction.
  const { count } = await session.query(
    `select from pg_attribute own join pg_attrdef d on (d.adrelid, d.adnum) = (own.attrelid, own.attnum)
     join pg_attribute system on system.attrelid = own.attrelid and system.attname = 'ctid'
     where own.attrelid = $1 and own.attname = $2 and d.xmin = system.xmin`,
    [table.oid, LOADED_AT],
  );
  return count === 0;
}
