import { globMatches } from '../../../common/name-pattern';
import { Failure, type FailureDetail } from '../../../protocol/failure';
import { FILE_FIELD, LINE_FIELD, type FieldMetadata, type ObjectMetadata } from '../../common/metadata';
import type { FileCatalog, FileSettings } from '../../common/source';
import { commonType, familyOf, inferType, TIMESTAMP, TIMESTAMPTZ, typeWithin } from './column-types';
import { isMostlyTyped, type ColumnProfile } from './columns';
import { objectNameOf, type CsvFile } from './files';
import { csvOptions, type CsvOptions } from './options';
import { profileFile, type FileProfile } from './profile';
import { DATE, NUMBER, ZONELESS } from './traits';

export interface Member {
  file: CsvFile;
  profile: FileProfile;
  /** By field name, its column in this file. */
  columns: Map<string, ColumnProfile>;
}

/** An object, and what reading it needs to know. */
export interface Described {
  metadata: ObjectMetadata;
  isSet: boolean;
  members: Member[];
  options: CsvOptions;
  /** Why it cannot be read. */
  problem?: string;
  failure?: FailureDetail;
}

interface Group {
  name: string;
  isSet: boolean;
  files: CsvFile[];
}

export async function describeFiles(
  files: CsvFile[],
  catalog?: FileCatalog,
  signal?: AbortSignal,
): Promise<Described[]> {
  const groups = groupFiles(files, catalog?.sets ?? new Map<string, string[]>());
  const settings = catalog?.settings(groups.map(({ name }) => name));
  const described: Described[] = [];
  for (const group of groups) described.push(await describeGroup(group, settings?.get(group.name), signal));
  return described;
}

function groupFiles(files: CsvFile[], sets: FileCatalog['sets']): Group[] {
  const groups = new Map<string, Group>();
  for (const [name, patterns] of sets) {
    const matches = (file: CsvFile): boolean =>
      patterns.some((glob) =>
        [file.name, file.name.replace(/\.gz$/i, '')].some((it) => globMatches(glob.split('*'), it)),
      );
    groups.set(name, { name, isSet: true, files: files.filter(matches) });
  }
  const taken = new Set([...groups.values()].flatMap((group) => group.files));
  for (const file of files.filter((it) => !taken.has(it) && !sets.has(objectNameOf(it)))) {
    const name = objectNameOf(file);
    groups.set(name, { name, isSet: false, files: [...(groups.get(name)?.files ?? []), file] });
  }
  return [...groups.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function describeGroup(
  group: Group,
  settings: FileSettings | undefined,
  signal?: AbortSignal,
): Promise<Described> {
  const { name, isSet } = group;
  const options = csvOptions(settings?.options ?? {});
  try {
    const members = await profileGroup(group, options, settings, signal);
    if (settings?.enabled) refuseExposure(members, settings);
    const counts = members.map(({ profile }) => profile.rows);
    const estimatedRows = counts.includes(undefined) ? undefined : counts.reduce((a = 0, b = 0) => a + b, 0);
    const fields = fieldsOf(members, options, settings);
    if (isSet) fields.push(field(FILE_FIELD, 'text', false), field(LINE_FIELD, 'bigint', false));
    return { metadata: { name, kind: 'file', estimatedRows, fields }, isSet, members, options };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // The fields last seen stay, so that a spoilt file does not pass for one that lost them.
    const metadata: ObjectMetadata = { name, kind: 'file', fields: settings?.saved ?? [] };

    return { metadata, isSet, members: [], options, problem: error.message, failure: error.detail };
  }
}

async function profileGroup(
  { name, isSet, files }: Group,
  options: CsvOptions,
  settings: FileSettings | undefined,
  signal?: AbortSignal,
): Promise<Member[]> {
  if (!isSet && files.length > 1) {
    throw new Failure(
      `${files.map((file) => file.name).join(' and ')} would both be the object "${name}". Rename one, or choose with the option "files".`,
    );
  }
  const declared = (names: string[]): Map<string, string> =>
    settings?.declaredTypes(names) ?? new Map<string, string>();
  const spellings = new Map<string, string>();
  const members: Member[] = [];
  for (const file of files) {
    const profile = await profileFile(file, {
      options,
      whole: settings?.enabled ?? false,
      digested: isSet,
      declared,
      withheld: settings?.withheld,
      signal,
    });
    const columns = columnsByField(profile, spellings);
    if (isSet && (columns.has(FILE_FIELD) || columns.has(LINE_FIELD))) {
      throw new Failure(
        `${file.name} has a column ${FILE_FIELD} or ${LINE_FIELD}, which a set of files adds itself. Rename it.`,
      );
    }
    members.push({ file, profile, columns });
  }
  if (spellings.size > 0 || (isSet && settings?.saved?.length)) return members;
  throw new Failure(
    files[0]
      ? `${files[0].name} has no header: it is empty${options.headerRow ? ' from the line of "headerRow" on' : ''}. Give it one.`
      : `No file matches the option "files" of "${name}". Check the pattern, which includes the ending.`,
  );
}

/** A disabled field can come back under another name: in a later file of a set, or as a repeated heading. */
function refuseExposure(members: Member[], settings: FileSettings): void {
  const { hidden, undecided } = settings.exposure([...new Set(members.flatMap(({ columns }) => [...columns.keys()]))]);
  for (const name of hidden) {
    const having = members.filter(({ columns }) => columns.has(name));
    for (const { file, columns, profile } of members) {
      const isRepeat = (other: string): boolean =>
        profile.layout?.header?.values[profile.layout.names.indexOf(other)]?.trim() === name;
      const takesItsPlace = (other: string): boolean =>
        !columns.has(name) && !having.some((it) => it.columns.has(other));
      const suspect = undecided.find((other) => columns.has(other) && (isRepeat(other) || takesItsPlace(other)));
      if (suspect === undefined) continue;
      throw new Failure(
        `In ${file.name}, "${suspect}" may be "${name}", which is disabled or masked. So that nothing is loaded by accident, ` +
          `set "${suspect}" to false or true under "fields".`,
      );
    }
  }
}

/** A heading takes the letter case that an earlier file of the set gave it. */
function columnsByField({ columns, layout }: FileProfile, spellings: Map<string, string>): Member['columns'] {
  const kept = columns.filter((column, index) => index < (layout?.named ?? 0) || !column.empty || column.nullLookalike);
  const own = new Set(kept.map(({ name }) => name));
  const byField: Member['columns'] = new Map();
  for (const column of kept) {
    const earlier = spellings.get(column.name.toLowerCase()) ?? column.name;
    spellings.set(column.name.toLowerCase(), earlier);
    byField.set(own.has(earlier) || byField.has(earlier) ? column.name : earlier, column);
  }
  return byField;
}

function fieldsOf(members: Member[], options: CsvOptions, settings: FileSettings | undefined): FieldMetadata[] {
  const names = [...new Set(members.flatMap(({ columns }) => [...columns.keys()]))];
  // Between two deliveries a set may have no files.
  if (names.length === 0)
    return (settings?.saved ?? []).filter(({ name }) => name !== FILE_FIELD && name !== LINE_FIELD);
  const declared = settings?.declaredTypes(names);
  const watermark = settings?.watermark(names);
  return names.map((name) => {
    const types = members.flatMap(({ columns, profile }) => {
      const column = columns.get(name);
      return (column && inferType(column, profile, options)) ?? [];
    });
    const wanted = declared?.get(name);
    const found = commonType(types) ?? settings?.saved?.find((it) => it.name === name)?.targetType;
    if (wanted === undefined && name === watermark && found === 'text') {
      return field(name, markType(name, members, options), true);
    }
    if (wanted === undefined) return field(name, found ?? (name === watermark ? TIMESTAMP : 'text'), true);
    if (found !== undefined && familyOf(found) === familyOf(wanted)) return field(name, found, true);
    return field(name, name === watermark ? watermarkType(wanted) : 'text', true);
  });
}

/** A field as it is to be read into a column of the type `stored`, which one odd value must not turn into text. */
export function fieldWithin({ members, options }: Described, found: FieldMetadata, stored: string): FieldMetadata {
  const family = familyOf(stored);
  const widens = familyOf(found.targetType) === family && !stored.includes('with time');
  if (family === 'text' || widens) return found;
  return field(found.name, commonTypeWithin(stored, found.name, members, options), found.nullable);
}

function commonTypeWithin(stored: string, name: string, members: Member[], options: CsvOptions): string {
  const types = members.flatMap(({ columns, profile }) => {
    const column = columns.get(name);
    return column ? typeWithin(stored, column, profile, options) : [];
  });
  return commonType(types) ?? stored;
}

/** A watermark with a few odd values takes the type of the others. */
function markType(name: string, members: Member[], options: CsvOptions): string {
  const columns = members.flatMap(({ columns }) => columns.get(name) ?? []);
  const any = columns.filter(isMostlyTyped).reduce((traits, column) => traits | column.any, 0);
  if (any & DATE) return commonTypeWithin(any & ZONELESS ? 'date' : TIMESTAMPTZ, name, members, options);
  return any & NUMBER ? 'bigint' : 'text';
}

/** A watermark cannot be text, so one whose values do not all fit is read as the kind of type declared for it. */
function watermarkType(wanted: string): string {
  const family = familyOf(wanted);
  if (family !== 'date') return family === 'number' ? 'bigint' : 'text';
  if (/^date/i.test(wanted)) return 'date';
  return /tz|with time/i.test(wanted) ? TIMESTAMPTZ : TIMESTAMP;
}

function field(name: string, targetType: string, nullable: boolean): FieldMetadata {
  const type = { [TIMESTAMP]: 'timestamp', [TIMESTAMPTZ]: 'timestamptz' }[targetType] ?? targetType;
  return { name, type, targetType, nullable };
}
