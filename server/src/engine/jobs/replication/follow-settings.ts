/** Carries a change of settings through to the rows that are merged already. */
import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../../../protocol/failure';
import { alterTable, dropColumn } from '../../target/alter-table';
import { columnList } from '../../target/columns';
import { keyList } from '../../target/keys';
import type { Script } from '../../target/script';
import {
  DELETED,
  keyOf,
  labelOf,
  liveColumns,
  nameOf,
  stagingRows,
  tombstoneColumns,
  type Definition,
  type RecordColumn,
} from './definition';
import { followed, followName } from './follow-columns';
import { KIND, KINDS } from './history';
import { isPartial } from './markers';
import { sameKey } from './merge-statements';
import {
  CHANGE_KINDS,
  givesValues,
  hasFlag,
  isAfter,
  isValid,
  newestFirst,
  recordText,
  versionTerms,
  writtenOrder,
} from './records';
import { privateNames, type Deployment } from './state';
import { DELETED_DECLARATION, enqueueAgain } from './storage';

type Flags = Definition['flags'];

/** The setting whose change makes every key's last record a matter to decide again, if there is one. */
export function settingThatRebuilds(deployed: Definition, wanted: Definition): string | undefined {
  const follow = (name: string | undefined): string | undefined => name && followName(name, deployed, wanted);
  if (!isDeepStrictEqual(new Set(deployed.key.map(follow)), new Set(wanted.key))) return 'candidateKey';
  const fields = ['timestampField', 'sequenceField', 'changeField'] as const;
  const field = fields.find((setting) => follow(deployed[setting]) !== wanted[setting]);
  const kind = CHANGE_KINDS.find((own) =>
    CHANGE_KINDS.some(
      (other) => other !== own && wanted.flags[own].some((flag) => deployed.mergedFlags[other].includes(flag)),
    ),
  );
  return field ?? (kind && `${kind}Flag`);
}

export function joinFlags(a: Flags, b: Flags): Flags {
  const both = (kind: keyof Flags): string[] => [...new Set([...a[kind], ...b[kind]])];
  return { insert: both('insert'), update: both('update'), delete: both('delete') };
}

/** Whether staging still has the records behind the merged `rows` and the deleted keys, by the columns of `wanted`. */
export async function stagingHoldsHistory(
  script: Script,
  { id, cleaned, definition: deployed }: Deployment,
  wanted: Definition,
  rows: string,
): Promise<boolean> {
  if (cleaned) return false;
  const { tombstones, partials } = privateNames(id);
  const lacks = (relation: string, columns: RecordColumn[], condition = 'true'): Promise<boolean> => {
    const live = columns.filter(({ number }) => number !== null);
    return script.any(`${relation} t where ${condition} and not exists (
      select from ${stagingRows(wanted)} s where ${recordText(live, 's')} = ${recordText(live, 't')})`);
  };
  const key = followed(keyOf(deployed), deployed, wanted);
  const isWhole = `not exists (select from ${partials} s where ${recordText(key, 's')} = ${recordText(key, 't')})`;
  return !(
    (await lacks(rows, wanted.columns, isWhole)) ||
    (await lacks(partials, wanted.columns, `t.${KIND} = ${KINDS.values}`)) ||
    (await lacks(tombstones, followed(tombstoneColumns(deployed), deployed, wanted)))
  );
}

/** Merging again from the start loses nothing only while staging holds the whole history. */
export async function refuseLossyRebuild(
  script: Script,
  deployment: Deployment,
  wanted: Definition,
  setting: string,
): Promise<void> {
  if (await stagingHoldsHistory(script, deployment, wanted, nameOf(wanted.objects.table))) return;
  throw new Failure(
    `The new "${setting}" needs every record to be merged again, but ${labelOf(wanted.staging)} no longer holds them ` +
      `all. Set "${setting}" back, or start anew in a replication with another name and other "suffixes". Nothing was changed.`,
  );
}

export function newFlags(deployed: Definition, wanted: Definition): string[] {
  const known = Object.values(deployed.flags).flat();
  return Object.values(wanted.flags).flatMap((flags) => flags.filter((flag) => !known.includes(flag)));
}

/** Records that were rejected for a flag which is known now get their turn, among those that they tie with. */
export async function enqueueNewFlags(
  script: Script,
  id: number,
  deployed: Definition,
  wanted: Definition,
): Promise<void> {
  const added = newFlags(deployed, wanted);
  if (added.length === 0) return;
  const flagged = `${stagingRows(wanted)} t where ${hasFlag(wanted, 't', added)} and ${isValid(wanted, 't')}`;
  await enqueueAgain(script, id, wanted, matchesOneOf(tombstoneColumns(wanted), flagged));
}

/** A row that holds the marker of an unchanged value gets that value from its key's records in staging. */
export async function enqueueMarkedRows(script: Script, id: number, wanted: Definition): Promise<void> {
  const marked = `${nameOf(wanted.objects.table)} t where ${isPartial(wanted, 't')}`;
  if (await script.any(marked)) await enqueueAgain(script, id, wanted, matchesOneOf(keyOf(wanted), marked));
}

function matchesOneOf(columns: RecordColumn[], rows: string): string {
  return `${recordText(columns, 's')} in (select ${recordText(columns, 't')} from ${rows})`;
}

/** Answers with the number of rows that it removed. */
export async function changeDeleteType(script: Script, id: number, wanted: Definition): Promise<number> {
  const table = nameOf(wanted.objects.table);
  const { tombstones, partials } = privateNames(id);
  if (wanted.deleteType === 'hard') {
    await script.run(`delete from ${partials} s where ${matchesOneOf(keyOf(wanted), `${table} t where t.${DELETED}`)}`);
    const removed = await script.run(`delete from ${table} where ${DELETED}`);
    await dropColumn(script, table, DELETED);
    return removed;
  }
  await alterTable(script, table, `add ${DELETED_DECLARATION}`);
  // The keys that were deleted for good come back flagged, as far as staging still has their records.
  const columns = liveColumns(wanted);
  const key = keyList(keyOf(wanted), 's');
  const order = newestFirst([givesValues(wanted, 's'), ...versionTerms(wanted, 's'), ...writtenOrder('s')]);
  for (const nullKeys of [false, true]) {
    await script.run(
      `insert into ${table} (${columnList(columns)}, ${DELETED})
       select distinct on (${key}) ${columnList(columns, 's')}, true
       from ${stagingRows(wanted)} s join ${tombstones} t on ${sameKey(wanted, nullKeys)}
       where ${isValid(wanted, 's')} and not ${isAfter(versionTerms(wanted, 's'), versionTerms(wanted, 't'))}
       order by ${key}, ${order} on conflict do nothing`,
    );
  }
  return 0;
}
