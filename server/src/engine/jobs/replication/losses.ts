import type { NameInSchema } from '../../../db/common/metadata';
import { columnList } from '../../target/columns';
import type { Script } from '../../target/script';
import {
  DELETED,
  identityColumns,
  labelOf,
  nameOf,
  stagingRows,
  type Definition,
  type RecordColumn,
} from './definition';
import { followed } from './follow-columns';
import { settingThatRebuilds } from './follow-settings';
import { isDelete, isValid, recordText } from './records';

/**
 * What a change of settings would take from the merge table, which is still as deployed: a sentence for each kind. A
 * new key or order takes nothing, as it only chooses again between records that all stay valid.
 */
export async function describeLosses(
  script: Script,
  table: NameInSchema,
  deployed: Definition,
  wanted: Definition,
): Promise<string[]> {
  const losses: string[] = [];
  const count = async (condition: string, sentence: (rows: string) => string): Promise<void> => {
    const rows = await script.count(`${nameOf(table)} t where ${condition}`);
    if (rows > 0)
      losses.push(sentence(`${rows.toLocaleString('en')} ${rows === 1 ? 'row' : 'rows'} of ${labelOf(table)}`));
  };
  if (deployed.deleteType === 'soft' && wanted.deleteType === 'hard')
    await count(`t.${DELETED}`, (rows) => `"deleteType: hard" removes ${rows} flagged as deleted.`);
  const setting = settingThatRebuilds(deployed, wanted);
  if (setting === undefined) return losses;

  const isLive = (column: RecordColumn): boolean => followed([column], deployed, wanted)[0]?.number !== null;
  const identity = identityColumns(deployed);
  const own = deployed.columns.filter((column) => identity.includes(column) && isLive(column));
  const hasRecord = (condition: string): string => `${recordText(own, 't')} in (
    select ${recordText(followed(own, deployed, wanted), 's')} from ${stagingRows(wanted)} s where ${condition})`;
  await count(
    hasRecord(`not (${isValid(wanted, 's')})`),
    (rows) => `The new "${setting}" rejects the records of ${rows}.`,
  );
  if (wanted.deleteType === 'hard') {
    await count(
      `not ${isDelete(deployed, 't')} and ${hasRecord(isDelete(wanted, 's'))}`,
      (rows) => `The new "${setting}" removes ${rows}, whose records now count as deletes.`,
    );
  }
  const dropped = deployed.columns.filter((column) => !isLive(column));
  if (dropped.length > 0) {
    await count(
      `num_nonnulls(${columnList(dropped, 't')}) > 0`,
      (rows) =>
        `The new "${setting}" merges staging again, which no longer has ${columnList(dropped)}, so ${rows} would lose those values.`,
    );
  }
  return losses;
}
