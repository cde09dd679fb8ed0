/** Carries a change of settings through to the rows that are merged already. */
import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../../protocol/failure';
import { columnList } from '../load/columns';
import type { Script } from '../load/script';
import { DELETED, labelOf, liveColumns, nameOf, stagingRows, type Definition } from './definition';
import { followName } from './follow-columns';
import { bestRecords, sameKey } from './merge-statements';
import { CHANGE_KINDS, hasFlag, isAfter, isValid, recordText, versionTerms } from './records';
import { privateNames, type Deployment } from './state';
import { DELETED_DECLARATION, enqueue } from './storage';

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

/** Merging again from the start loses nothing only while staging holds the whole history. */
export async function refuseLossyRebuild(
  script: Script,
  { cleaned }: Deployment,
  wanted: Definition,
  setting: string,
): Promise<void> {
  const columns = liveColumns(wanted);
  const inStaging = `select from ${stagingRows(wanted)} s where ${recordText(columns, 's')} = ${recordText(columns, 't')}`;
  if (!cleaned && !(await script.any(`${nameOf(wanted.objects.table)} t where not exists (${inStaging})`))) return;
  throw new Failure(
    `The new "${setting}" needs every record to be merged again, but ${labelOf(wanted.staging)} no longer holds them ` +
      `all. Set "${setting}" back, or start anew in a replication with another name and other "suffixes". Nothing was changed.`,
  );
}

/** Records that were rejected for a flag which is known now get their turn. */
export async function enqueueNewFlags(
  script: Script,
  id: number,
  deployed: Definition,
  wanted: Definition,
): Promise<void> {
  const known = Object.values(deployed.flags).flat();
  const added = Object.values(wanted.flags).flatMap((flags) => flags.filter((flag) => !known.includes(flag)));
  if (added.length > 0) await enqueue(script, id, wanted, `${hasFlag(wanted, 's', added)} and ${isValid(wanted, 's')}`);
}

export async function changeDeleteType(script: Script, id: number, wanted: Definition): Promise<void> {
  const table = nameOf(wanted.objects.table);
  if (wanted.deleteType === 'hard') {
    await script.run(`delete from ${table} where ${DELETED}`);
    await script.run(`alter table ${table} drop ${DELETED}`);
    return;
  }
  await script.run(`alter table ${table} add ${DELETED_DECLARATION}`);
  // The keys that were deleted for good come back flagged, as far as staging still has their records.
  const columns = liveColumns(wanted);
  for (const nullKeys of [false, true]) {
    const deleted = `select s.* from ${stagingRows(wanted)} s join ${privateNames(id).tombstones} t on ${sameKey(wanted, nullKeys)}
      where ${isValid(wanted, 's')} and not ${isAfter(versionTerms(wanted, 's'), versionTerms(wanted, 't'))}`;
    await script.run(
      `insert into ${table} (${columnList(columns)}, ${DELETED})
       select s.*, true from (${bestRecords({ ...wanted, columns }, deleted)}) s on conflict do nothing`,
    );
  }
}
