/** What has become of a set's files between two loads, and what that means for the rows that came from them. */
import { isFileSet } from '../../catalog/model/strategies';
import { addToGroup } from '../../common/group-by';
import { digestsIn } from '../../db/common/file-cursor';
import { FILE_FIELD } from '../../db/common/metadata';
import type { LastLoad, SetHistory } from '../state/tables';
import { columnList, columnOf, isPresent, type Column, type EndColumn } from '../target/columns';
import type { TargetTable } from '../target/inspect-table';
import { columnsWithNulls, keyColumns, keysMatch } from '../target/keys';
import type { Script } from '../target/script';
import { isText } from '../target/types';
import { dedupes, keepsNewest, type LoadPlan } from './plan';
import type { RowsRead } from './read-into';
import { STAGE, stagedRows } from './stage';

interface SetChanges {
  unchanged: Set<string>;
  /** The files that have left the set, or whose content is another. */
  withdrawn: string[];
  /** Of those, the ones whose content now has another name. */
  renamed: { from: string; to: string }[];
  current: Set<string>;
}

export function setChanges(lastCursor: string | undefined, cursor: string | undefined): SetChanges {
  const [before, now] = [digestsIn(lastCursor), digestsIn(cursor)];
  const unchanged = new Set<string>();
  const arrived = new Map<string, string[]>();
  for (const [name, digest] of now) {
    if (before.get(name) === digest) unchanged.add(name);
    else addToGroup(arrived, digest, name);
  }
  const withdrawn = [...before].filter(([name]) => !unchanged.has(name));
  const renamed = withdrawn.flatMap(([from, digest]) => {
    const to = arrived.get(digest)?.shift();
    return to === undefined ? [] : { from, to };
  });
  return { unchanged, withdrawn: withdrawn.map(([name]) => name), renamed, current: new Set(now.keys()) };
}

/** `rejected` has the counts of the files that this load read, which are all of them unless it `passedOver` some. */
export function historyAfter(
  plan: LoadPlan,
  last: LastLoad | null,
  { cursor, passedOver, rejected }: { cursor?: string; passedOver: boolean; rejected: Map<string, number> },
): SetHistory | undefined {
  if (!isFileSet(plan.object)) return undefined;
  const { unchanged, withdrawn, current } = setChanges(last?.cursor, cursor);
  const kept = passedOver ? (last?.files?.rejected ?? []).filter(([name]) => unchanged.has(name)) : [];
  const edited = new Set([...(last?.files?.edited ?? []), ...withdrawn].filter((name) => current.has(name)));
  return { rejected: [...new Map([...kept, ...rejected])], edited: [...edited] };
}

interface SetLoad {
  script: Script;
  plan: LoadPlan;
  state: { lastLoad: LastLoad | null };
  stored?: { table: TargetTable; end: EndColumn };
}

/**
 * Whether the staged files can't tell some key's row, so that all have to be read. That is so where the stored row may
 * have left its file, and nothing as new has come: an unchanged file may then have the version that counts.
 */
export async function needsAllFiles(load: SetLoad, { cursor, incoming }: RowsRead): Promise<boolean> {
  const { script, plan, state, stored } = load;
  if (!stored || !dedupes(plan) || plan.key.length === 0) return false;
  const { unchanged, withdrawn } = setChanges(state.lastLoad?.cursor, cursor);
  const edited = new Set(state.lastLoad?.files?.edited);
  const staged = stagedRows(plan, incoming, incoming);
  const storedType = ({ name }: Column): string | undefined =>
    stored.table.columns.find((column) => column.name === name)?.type;
  const key = keyColumns(plan.key, incoming);
  if (key.some((column) => storedType(column) === undefined)) return true;

  await script.ask(`analyze ${STAGE} (${columnList(key)})`);
  const nulls = await columnsWithNulls(script, staged, key);
  const sameKey = key.map((column) => {
    if (storedType(column) === column.type) return keysMatch([column], nulls);
    return `array[${columnOf('s', column)}::text] = array[${columnOf('t', column)}::text]`;
  });
  const mark = keepsNewest(plan) ? incoming.find(({ name }) => name === plan.watermark?.column.name) : undefined;
  let isAsNew = `s.${FILE_FIELD} collate "C" >= t.${FILE_FIELD}`;
  if (mark) {
    const [s, t] = [columnOf('s', mark), columnOf('t', mark)];
    const isComparable = storedType(mark) === mark.type && !isText(mark.type);
    isAsNew = isComparable ? `(${s} > ${t} or ${s} is not distinct from ${t} and ${isAsNew})` : 'false';
  }
  const staging = (condition: string): string =>
    `exists (select from ${staged} s where ${[...sameKey, condition].join(' and ')})`;
  const isUnsettled = async (condition: string, files: string[]): Promise<boolean> => {
    const { count } = await script.session.query(
      `select from ${plan.table} t where ${isPresent(stored.end, 't')} and ${condition} and not ${staging(isAsNew)} limit 1`,
      [JSON.stringify(files)],
    );
    return count > 0;
  };
  const isListed = 'select jsonb_array_elements_text($1)';
  // Where names alone decide, no unchanged file had to give way to one that sorts before them all.
  const [first] = unchanged;
  const covering = withdrawn.filter(
    (name) => first !== undefined && (mark !== undefined || Buffer.compare(Buffer.from(first), Buffer.from(name)) < 0),
  );
  if (covering.length > 0 && (await isUnsettled(`t.${FILE_FIELD} in (${isListed})`, covering))) return true;
  const intact = [...unchanged].filter((name) => !edited.has(name));
  return isUnsettled(`t.${FILE_FIELD} not in (${isListed}) and ${staging('true')}`, intact);
}
