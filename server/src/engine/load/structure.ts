import { cutName, targetName } from '../../catalog/names';
import { DatabaseFailure } from '../../db/database-failure';
import { quoteName, quoteText } from '../../sql/quote';
import { setViewsAside } from '../drift/views';
import { lockForTransaction, lockKey } from '../state/locks';
import type { LastLoad } from '../state/tables';
import { cast, convert } from './casts';
import { columnDefinitions, LOADED_AT, ROW_HASH, type Column } from './columns';
import { findMisfit } from './overrides';
import type { LoadPlan } from './plan';
import type { Script } from './script';
import { sameIncarnation } from './staleness';
import { legibleIn } from './target-encoding';
import type { TargetTable } from './target-table';
import { widen } from './widen';

const UNCUT_TYPE_NAME_BYTES = 50;

/** What bringing an existing table in line with its source did. */
export interface Alterations {
  /** The loaded columns, with the types that they now have in the target. */
  columns: Column[];
  added: string[];
  /** From the old name to the new. */
  renamed: Map<string, string>;
  warnings: string[];
}

interface Retyping {
  name: string;
  from: string;
  to: string;
  /** The type is the catalog's, and not merely a wider one. */
  asked: boolean;
}

export async function createTable(script: Script, plan: LoadPlan, columns: Column[]): Promise<void> {
  // A table's array type gets its name, cut to fit, so two long names created side by side can clash there.
  const stem = cutName(plan.name.table, UNCUT_TYPE_NAME_BYTES);
  if (stem !== plan.name.table) await lockForTransaction(script.session, lockKey('type', plan.name.schema, stem));
  await script.run(`create table ${plan.table} (${columnDefinitions(columns)})`);
}

/** Added after a first copy, `_loaded_at` costs nothing per row: PostgreSQL keeps that one value in its catalog. */
export async function addOwnColumns(script: Script, plan: LoadPlan, present: Column[]): Promise<void> {
  const own = [{ name: LOADED_AT, type: 'timestamptz not null default now()' }];
  if (plan.object.mergeStrategy === 'append') own.push({ name: ROW_HASH, type: 'text collate "C"' });
  for (const column of own) {
    if (present.some(({ name }) => name === column.name)) continue;
    await script.run(`alter table ${plan.table} add column ${columnDefinitions([column])}`);
  }
}

/** Renames, adds and widens columns. None is ever dropped or narrowed past its values. */
export async function alterTable(
  script: Script,
  plan: LoadPlan,
  table: TargetTable,
  incoming: Column[],
  last: LastLoad | null,
): Promise<Alterations> {
  const done: Alterations = { columns: [], added: [], renamed: renamedColumns(plan, table, last), warnings: [] };
  for (const [from, to] of done.renamed) {
    await script.run(`alter table ${plan.table} rename column ${quoteName(from)} to ${quoteName(to)}`);
    done.warnings.push(`Column "${from}" was renamed to "${to}", as in the source.`);
  }
  const types = new Map(table.columns.map(({ name, type }) => [done.renamed.get(name) ?? name, type]));
  const retypings: Retyping[] = [];
  for (const column of incoming) {
    const current = types.get(column.name);
    if (current === undefined) {
      await script.run(`alter table ${plan.table} add column ${columnDefinitions([column])}`);
      done.added.push(column.name);
      done.warnings.push(`Column "${column.name}" was added.`);
    }
    const asked = current !== undefined && (await takesAsked(script, plan, column, current));
    const type = current === undefined || asked ? column.type : widen(current, column.type);
    if (current !== undefined && type !== current) {
      retypings.push({ name: column.name, from: current, to: type, asked });
      done.warnings.push(`Column "${column.name}" was changed from ${current} to ${type}.`);
    }
    done.columns.push({ name: column.name, type });
  }
  if (retypings.length > 0) await retype(script, plan, retypings);
  for (const { name } of last?.columns ?? []) {
    const now = done.renamed.get(name) ?? name;
    if (!types.has(now) || incoming.some((column) => column.name === now)) continue;
    done.warnings.push(describeUnloaded(plan, now));
  }
  return done;
}

function describeUnloaded({ object, shape }: LoadPlan, column: string): string {
  const kept = `Column "${column}" is no longer loaded, and keeps its values, as its field`;
  return shape.excluded.map(targetName).includes(column)
    ? `${kept} is disabled. To drop it, run "tidemark load ${object.name} --purge-disabled --yes".`
    : `${kept} was removed from the source.`;
}

/** Writes the descriptions that there are, and leaves a comment alone where there is none. */
export async function writeComments(script: Script, plan: LoadPlan, table: TargetTable): Promise<void> {
  const comment = await legibleIn(script.session, plan.object.description ?? plan.object.metadata.comment ?? '');
  if (comment && comment !== table.comment) await script.run(`comment on table ${plan.table} is ${quoteText(comment)}`);
  const comments = new Map(table.columns.map((column) => [column.name, column.comment]));
  for (const column of plan.columns) {
    const text = await legibleIn(script.session, column.comment ?? '');
    if (!text || text === comments.get(column.name)) continue;
    await script.run(`comment on column ${plan.table}.${quoteName(column.name)} is ${quoteText(text)}`);
  }
}

/**
 * Where the new name is taken, by a column that was kept or is swapped, the re-read fills that column instead. The kept
 * column of a disabled field is renamed too, or nothing would know it for that field's.
 */
export function renamedColumns(plan: LoadPlan, table: TargetTable, last: LastLoad | null): Map<string, string> {
  const renamed = new Map<string, string>();
  if (!last || !sameIncarnation(last, plan.shape)) return renamed;
  const present = new Set(table.columns.map((column) => column.name));
  const kept = last.excluded.map((name, index) => ({ name: targetName(name), id: last.excludedIds?.[index] }));
  const formerNames = new Map([...kept, ...last.columns].map(({ id, name }) => [id, name]));
  for (const { metadata, enabled } of plan.object.fields) {
    const name = targetName(metadata.name);
    const before = metadata.id === undefined ? undefined : formerNames.get(metadata.id);
    if (before === undefined || present.has(name) || !present.has(before)) continue;
    if (enabled || !plan.columns.some((column) => column.name === before)) renamed.set(before, name);
  }
  return renamed;
}

/** Whether the catalog asks for another type, and the stored values fit it. */
async function takesAsked(script: Script, plan: LoadPlan, { name, type }: Column, current: string): Promise<boolean> {
  const asked = plan.columns.some((column) => column.name === name && column.override !== undefined);
  if (!asked || type === current) return false;
  return (await findMisfit(script, plan.table, { name, type: current }, type, plan.timezone)) === undefined;
}

/** In one statement, so that the table is rewritten once. */
async function retype(script: Script, plan: LoadPlan, retypings: Retyping[]): Promise<void> {
  const changes = retypings.map(({ name, from, to }) => `"${name}" from ${from} to ${to}`).join(', ');
  const why = `The load has to change a column of ${plan.table}: ${changes}.`;
  const changing = retypings.map(({ name }) => ({ relation: plan.table, column: name }));
  const clauses = retypings.map(
    ({ name, from, to, asked }) =>
      `alter column ${quoteName(name)} type ${to} using ${(asked ? convert : cast)(quoteName(name), from, to, plan.timezone)}`,
  );
  const restoreViews = await setViewsAside(script, changing, why);
  try {
    await script.run(`alter table ${plan.table} ${clauses.join(', ')}`);
  } catch (error) {
    if (!(error instanceof DatabaseFailure)) throw error;
    throw new DatabaseFailure(`${why} The type could not be changed. ${error.message}`, error.code, { cause: error });
  }
  await restoreViews();
}
