import { Failure, type FailureDetail } from '../../../protocol/failure';
import type { ObjectMetadata } from '../../common/metadata';
import type { FileSettings } from '../../common/source';
import { fieldsOf, SET_FIELDS } from './fields';
import type { Group } from './groups';
import { fieldNames, membersOf, type Member } from './members';

/** An object, and what reading it needs to know. */
export interface Described {
  metadata: ObjectMetadata;
  isSet: boolean;
  members: Member[];
  /** Why it cannot be read. */
  problem?: string;
  failure?: FailureDetail;
}

/** Undefined for a sheet that has always been empty, which is no object. */
export async function describeGroup(
  group: Group,
  settings: FileSettings | undefined,
  storage: string,
  signal?: AbortSignal,
): Promise<Described | undefined> {
  const { object, isSet } = group;
  try {
    refuseUnclear(group);
    const members = await membersOf(group, settings, storage, signal);
    if (members.every(({ columns }) => columns.size === 0)) {
      const wasFilled = !!settings?.saved?.length;
      if (group.part !== undefined && !wasFilled && !settings?.options.headerRow) return undefined;
      if (!isSet || !wasFilled) throw nothingIn(group, settings);
    }
    if (settings?.enabled) refuseExposure(members, settings);
    const counts = members.map(({ findings }) => findings.rows);
    const estimatedRows = counts.includes(undefined) ? undefined : counts.reduce((a = 0, b = 0) => a + b, 0);
    const fields = [...fieldsOf(members, settings), ...(isSet ? SET_FIELDS.map((field) => ({ ...field })) : [])];
    return { metadata: { ...object, kind: 'file', estimatedRows, fields }, isSet, members };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // The fields last seen stay, so that a spoilt file does not pass for one that lost them.
    const metadata: ObjectMetadata = { ...object, kind: 'file', fields: settings?.saved ?? [] };
    if (metadata.fields.length === 0) metadata.unreadable = storedCause(error);
    return { metadata, isSet, members: [], problem: error.message, failure: error.detail };
  }
}

/** The metadata file gets committed, and what a message quotes may be a value. */
function storedCause({ message }: Failure): string {
  return message.includes('"') ? 'Its files could not be read; `tidemark extract` says why.' : message;
}

function refuseUnclear({ object, isSet, files, failure }: Group): void {
  if (!isSet && files.length > 1) {
    throw new Failure(
      `${files.map(({ file }) => file.name).join(' and ')} would both be the object "${object.name}". Rename one, or choose with the option "files".`,
    );
  }
  if (failure) throw failure;
}

function nothingIn({ object, files: [first], part }: Group, settings: FileSettings | undefined): Failure {
  if (!first) {
    return new Failure(
      `No file matches the option "files" of "${object.name}". Check the pattern, which includes the ending.`,
    );
  }
  const name = part === undefined ? first.file.name : `${first.file.name}, sheet "${part}"`;
  if (first.format.isHeaderless)
    return new Failure(`${name} has no fields: it holds no record with a key. Export it again.`);
  const from = settings?.options.headerRow;
  return new Failure(
    `${name} has no header: it is empty${Number(from) > 0 ? ' from the line of "headerRow" on' : ''}. Give it one.`,
  );
}

/** A disabled field can come back under another name: in a later file of a set, or as a heading that is repeated, but
 * for its letter case and surrounding blanks. */
function refuseExposure(members: Member[], settings: FileSettings): void {
  const { hidden, undecided } = settings.exposure(fieldNames(members));
  const folded = (name: string): string => name.trim().toLowerCase();
  for (const name of hidden) {
    const beside = new Set(fieldNames(members.filter(({ columns }) => columns.has(name))));
    for (const { file, columns } of members) {
      const isRepeat = (other: string): boolean =>
        [other, columns.get(other)?.heading ?? other].some((it) => folded(it) === folded(name));
      const takesItsPlace = (other: string): boolean => !columns.has(name) && !beside.has(other);
      const suspect = undecided.find((other) => columns.has(other) && (isRepeat(other) || takesItsPlace(other)));
      if (suspect === undefined) continue;
      throw new Failure(
        `In ${file.name}, "${suspect}" may be "${name}", which is disabled or masked. So that nothing is loaded by accident, ` +
          `set "${suspect}" to false or true under "fields".`,
      );
    }
  }
}
