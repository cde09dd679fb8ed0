/** The one place that alters a table: a load's, a sandbox's or a replication's. */
import { DatabaseFailure } from '../../db/common/database-failure';
import { quoteName } from '../../sql/quote';
import { cast, convert } from './casts';
import { columnDefinitions, type Column } from './columns';
import { attempt, type Script } from './script';
import { setViewsAside } from './views';
import { widen } from './widen';

/** A column that a table has to take the values of. */
export interface WantedColumn extends Column {
  /** The catalog asks for this very type, and the stored values fit it. Otherwise a column is only ever widened. */
  exact?: boolean;
}

export interface Alignment {
  /** Quoted and qualified. */
  table: string;
  present: Column[];
  wanted: WantedColumn[];
  /** Of the wanted columns that are not `present`, those that have been added already. */
  ready?: string[];
  /** The zone that stored zoneless times are in. */
  timezone: string;
  /** A default that does not fit its column's new type goes, and does not stop the change. */
  dropsDefaults?: boolean;
}

export interface Aligned {
  /** The wanted columns, with the types that they now have. */
  columns: Column[];
  added: string[];
  warnings: string[];
}

interface Retyping extends WantedColumn {
  from: string;
}

export async function alterTable(script: Script, table: string, ...actions: string[]): Promise<void> {
  await script.run(`alter table ${table} ${actions.join(', ')}`);
}

/** For a change that the table can do without. Answers with the refusal, after which the transaction goes on. */
export function tryAlterTable(script: Script, table: string, action: string): Promise<DatabaseFailure | undefined> {
  return attempt(script, `alter table ${table} ${action}`);
}

export function addColumn(script: Script, table: string, column: Column): Promise<void> {
  return alterTable(script, table, `add column ${columnDefinitions([column])}`);
}

export function renameColumn(script: Script, table: string, from: string, to: string): Promise<void> {
  return alterTable(script, table, `rename column ${quoteName(from)} to ${quoteName(to)}`);
}

/** From old names to new ones, which may be each other's. Also for a view. */
export async function renameColumns(script: Script, table: string, names: Map<string, string>): Promise<void> {
  const parked = new Map<string, string>();
  for (const [from, to] of names) {
    const step = names.has(to) ? `_tidemark_renaming_${parked.size}` : to;
    if (step !== to) parked.set(step, to);
    await renameColumn(script, table, from, step);
  }
  for (const [from, to] of parked) await renameColumn(script, table, from, to);
}

/** Also for a view. */
export function renameTable(script: Script, table: string, to: string): Promise<void> {
  return alterTable(script, table, `rename to ${quoteName(to)}`);
}

export function dropColumn(script: Script, table: string, name: string): Promise<void> {
  return alterTable(script, table, `drop column ${quoteName(name)}`);
}

/** Adds and widens columns. None is ever dropped, or narrowed past its values. */
export async function alignColumns(script: Script, alignment: Alignment): Promise<Aligned> {
  const done: Aligned = { columns: [], added: [], warnings: [] };
  const types = new Map(alignment.present.map(({ name, type }) => [name, type]));
  const retypings: Retyping[] = [];
  for (const { name, exact, type: wanted } of alignment.wanted) {
    const from = types.get(name);
    const type = from === undefined || exact ? wanted : widen(from, wanted);
    done.columns.push({ name, type });
    if (from === undefined) {
      if (!alignment.ready?.includes(name)) await addColumn(script, alignment.table, { name, type });
      done.added.push(name);
      done.warnings.push(`Column "${name}" was added.`);
    } else if (type !== from) {
      retypings.push({ name, from, type, exact });
      done.warnings.push(`Column "${name}" was changed from ${from} to ${type}.`);
    }
  }
  if (retypings.length > 0) await retype(script, alignment, retypings);
  return done;
}

/** In one statement if it can, so that the table is rewritten once. */
async function retype(
  script: Script,
  { table, timezone, dropsDefaults }: Alignment,
  retypings: Retyping[],
): Promise<void> {
  const changes = retypings.map(({ name, from, type }) => `"${name}" from ${from} to ${type}`).join(', ');
  const why = `A column of ${table} has to change: ${changes}.`;
  const actionOf = ({ name, from, type, exact }: Retyping): string =>
    `alter column ${quoteName(name)} type ${type} using ${(exact ? convert : cast)(quoteName(name), from, type, timezone)}`;
  const changing = retypings.map(({ name }) => ({ relation: table, column: name }));
  const restoreViews = await setViewsAside(script, changing, why);
  try {
    if (!dropsDefaults) await alterTable(script, table, ...retypings.map(actionOf));
    for (const column of dropsDefaults ? retypings : []) {
      if (!(await tryAlterTable(script, table, actionOf(column)))) continue;
      await alterTable(script, table, `alter column ${quoteName(column.name)} drop default`, actionOf(column));
    }
  } catch (error) {
    if (!(error instanceof DatabaseFailure)) throw error;
    throw new DatabaseFailure(`${why} The type could not be changed. ${error.message}`, error.code, { cause: error });
  }
  await restoreViews();
}

/**
 * PostgreSQL refuses to update or delete the rows of a published table unless it has a replica identity. That is the
 * primary key, so a table without one is given the whole row.
 */
export function identifyByWholeRow(script: Script, table: string): Promise<void> {
  return alterTable(script, table, 'replica identity full');
}

export async function lacksReplicaIdentity(script: Script, table: string): Promise<boolean> {
  const sql = `select from pg_class where oid = $1::regclass and relreplident <> 'f' and pg_get_replica_identity_index(oid) is null`;
  return (await script.ask(sql, [table])) !== undefined;
}
