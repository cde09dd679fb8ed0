/** Keeps each version of a key that a load saw. The current one has no `_valid_to`, and a view shows those. */
import { isFileSet, keepsVersions } from '../../../catalog/model/strategies';
import { FILE_FIELD, LINE_FIELD } from '../../../db/common/metadata';
import { Failure } from '../../../protocol/failure';
import { qualifiedName, quoteText } from '../../../sql/quote';
import { sameSet } from '../../read/changes/staleness';
import { dedupes, type LoadPlan } from '../../read/plan';
import { endColumnOf, type LastLoad } from '../../state/tables';
import { dropColumn, identifyByWholeRow } from '../../target/alter-table';
import { columnOf, DELETED_AT, isPresent, LOADED_AT, VALID_FROM, VALID_TO, type Column } from '../../target/columns';
import type { TargetIndex, TargetTable } from '../../target/inspect-table';
import { keyColumns, keyList } from '../../target/keys';
import type { Script } from '../../target/script';
import { isViewOf } from '../../target/views';
import { sharedColumns } from '../merge/changed-fields';
import {
  applyChanges,
  findChanges,
  insertAll,
  insertStep,
  newValues,
  reportChanges,
  updateStep,
  valuesDiffer,
  WRITTEN,
} from '../merge/keyed-changes';
import type { Merge, WriteResult, WriteStrategy } from '../merge/merge';
import { rekey } from '../merge/rekey';
import { respellKeys } from '../merge/respell';
import { incomingIsOlder, oneRowPerKey } from '../merge/version';
import { currentViewOf, defineCurrentView } from '../table/current-view';
import { indexName } from '../table/indexes';

const OWN_INDEX = /_tidemark_current_\d+$/;
const IS_CURRENT = isPresent(VALID_TO, 't');

export const history: WriteStrategy = {
  ownColumns: () => [
    { name: VALID_FROM, type: 'timestamptz not null default now()' },
    { name: VALID_TO, type: 'timestamptz' },
  ],
  keepsRowsAsRead: (plan) => !dedupes(plan),
  write: addVersions,
  finish,
};

/** Fails before anything is read, where a change of strategy would lose rows that the source no longer has. */
export function refuseLosingHistory(plan: LoadPlan, table: TargetTable, last: LastLoad | null): void {
  const [was, now] = [last?.mergeStrategy, plan.object.mergeStrategy];
  if (was === undefined || was === now) return;
  if (was === 'history' && !plan.confirmed && !plan.dryRun) {
    const loss = `Under "${now}", ${plan.table} would lose all versions but the current ones, and its view. Nothing was changed.`;
    throw new Failure(loss, { detail: { code: 'unconfirmed' } });
  }
  if (now !== 'history') return;
  const taken = table.columns.find(({ name }) => name === VALID_FROM || name === VALID_TO);
  if (!keepsVersions(was) && !taken) return;
  const cause = taken
    ? `it has a column ${taken.name} already`
    : `"${was}" does not record which of its rows are current`;
  throw new Failure(`${plan.table} can't become a history, since ${cause}. Set another "table" on the object.`);
}

/** Makes a plain table of the current versions. Answers with a sentence on that. */
export async function endHistory(script: Script, plan: LoadPlan): Promise<string> {
  const view = currentViewOf(plan.name);
  if (await isViewOf(script.session, view, plan.table)) await script.run(`drop view ${view}`);
  const versions = await script.run(`delete from ${plan.table} t where not (${IS_CURRENT})`);
  for (const column of [VALID_FROM, VALID_TO]) await dropColumn(script, plan.table, column);
  const earlier = `its ${versions} earlier ${versions === 1 ? 'version' : 'versions'}`;
  if (!plan.dryRun) return `The history ended, and ${earlier} ${versions === 1 ? 'was' : 'were'} removed.`;
  return `The history would end, and lose ${earlier}.${plan.confirmed ? '' : ' The load fails unless that is confirmed.'}`;
}

async function addVersions(merge: Merge): Promise<WriteResult> {
  const { script, plan, table, report, columns, last } = merge;
  const key = keyColumns(plan.key, columns);
  const rows = await oneRowPerKey(merge, key);
  if (table.isNew) return insertAll(merge, rows);
  if (!table.columns.some(({ name }) => name === VALID_FROM)) await beginHistory(merge);
  await respellKeys(merge, key);
  // The transaction may have begun before an earlier load's, and a clock can be set back.
  const later = `greatest(clock_timestamp(), $1::timestamptz + interval '1 microsecond')`;
  const times = await script.ask(`select ${later} as at, now() as began`, [last?.versionedAt ?? null]);
  const versionedAt = times?.at ?? undefined;
  const now = `${quoteText(versionedAt ?? '')}::timestamptz`;
  const closing = `${VALID_TO} = ${now}`;
  const surplus = currentIndex(plan, table) ? 0 : await closeSurplus(merge, key, closing);

  const unfilled = unfilledColumns(merge);
  const counts = await findChanges(merge, rows, key, {
    among: IS_CURRENT,
    deletable: 'true',
    kinds: { older: incomingIsOlder(merge, key) ?? 'false', filled: isSameVersion(merge, unfilled) },
  });
  await reportChanges(merge, counts, IS_CURRENT, surplus);
  await applyChanges(merge, counts, [
    updateStep(merge, ['delete', 'update'], [closing]),
    updateStep(merge, ['filled'], newValues(columns)),
    insertStep(merge, ['update', 'insert'], { [VALID_FROM]: now }),
  ]);
  const hasReadAll = merge.method === 'everything';
  const since = new Map(hasReadAll ? [] : [...unfilled].map(([name, time]) => [name, time ?? times?.began ?? '']));
  return { growth: counts.insert - report.deleted, versionedAt, since, written: WRITTEN };
}

/** The columns that some versions were stored without, each with the time when it began to be loaded, if it has. */
function unfilledColumns(merge: Merge): Map<string, string | undefined> {
  const unfilled = new Map<string, string | undefined>(merge.columns.map(({ name }) => [name, undefined]));
  for (const { name, since } of sharedColumns(merge)) {
    if (since === undefined) unfilled.delete(name);
    else unfilled.set(name, since);
  }
  return unfilled;
}

/** For rows that differ: whether that is only in a value that was never stored, or in the row's place in its files. */
function isSameVersion({ plan, columns }: Merge, unfilled: Map<string, string | undefined>): string {
  const places = isFileSet(plan.object) ? [FILE_FIELD, LINE_FIELD] : [];
  if (unfilled.size + places.length === 0) return 'false';
  const known = columns.filter(({ name }) => !unfilled.has(name) && !places.includes(name));
  const alike = columns
    .filter(({ name }) => unfilled.has(name))
    .map((column) => {
      const since = unfilled.get(column.name);
      const isOld = since === undefined ? 'true' : `t.${LOADED_AT} < ${quoteText(since)}`;
      return `(${columnOf('t', column)} is null and ${isOld} or not ${valuesDiffer([column])})`;
    });
  return [`not ${valuesDiffer(known)}`, ...alike].join(' and ');
}

/** Each stored row becomes its key's first version, from when it was loaded until it was flagged as deleted. */
async function beginHistory({ script, plan, table, last }: Merge): Promise<void> {
  const flagged = endColumnOf(last, table) === DELETED_AT ? `, ${VALID_TO} = ${DELETED_AT}, ${DELETED_AT} = null` : '';
  await identifyByWholeRow(script, plan.table);
  await script.run(`update ${plan.table} set ${VALID_FROM} = ${LOADED_AT}${flagged}`);
}

/** Under a new key, several current versions can be one key's. Answers with the number that it closed. */
async function closeSurplus(merge: Merge, key: Column[], closing: string): Promise<number> {
  const { script, plan, table } = merge;
  for (const { name } of table.partialIndexes.filter((index) => OWN_INDEX.test(index.name))) {
    await script.run(`drop index ${qualifiedName(plan.name.schema, name)}`);
  }
  return rekey(merge, key, IS_CURRENT, `update ${plan.table} t set ${closing} from`);
}

function currentIndex(plan: LoadPlan, table: TargetTable): TargetIndex | undefined {
  return table.partialIndexes.find(({ name, columns }) => OWN_INDEX.test(name) && sameSet(columns, plan.key));
}

async function finish({
  script,
  plan,
  table,
  columns,
}: Pick<Merge, 'script' | 'plan' | 'table' | 'columns'>): Promise<void> {
  if (!currentIndex(plan, table)) {
    const key = keyList(keyColumns(plan.key, columns));
    await script.run(
      `create unique index ${indexName(plan, table, 'current')} on ${plan.table} (${key}) nulls not distinct where ${isPresent(VALID_TO)}`,
    );
    // Until it knows that most versions are current, the planner reads this whole index to find a few keys.
    await script.ask(`analyze ${plan.table} (${VALID_TO})`);
  }
  if (table.isNew) await identifyByWholeRow(script, plan.table);
  await defineCurrentView(script, plan);
}
