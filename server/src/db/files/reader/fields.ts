/** A field's type, from its columns in all files, the catalog and the stored column. */
import { FILE_FIELD, LINE_FIELD, type FieldMetadata } from '../../common/metadata';
import type { FileSettings } from '../../common/source';
import type { FileColumn, Holdings } from '../formats/format';
import { commonType, familyOf, shortName, TIME, TIMESTAMP, TIMESTAMPTZ } from '../formats/types';
import { fieldNames, type Member } from './members';

export const SET_FIELDS = [field(FILE_FIELD, 'text', false), field(LINE_FIELD, 'bigint', false)];

export function fieldsOf(members: Member[], settings: FileSettings | undefined): FieldMetadata[] {
  const names = fieldNames(members);
  // Between two deliveries a set may have no files.
  if (names.length === 0)
    return (settings?.saved ?? []).filter(({ name }) => name !== FILE_FIELD && name !== LINE_FIELD);
  const declared = settings?.declaredTypes(names);
  const watermark = settings?.watermark(names);
  const typeOf = (name: string, columns: FileColumn[]): string => {
    const wanted = declared?.get(name);
    const found =
      commonType(columns.flatMap(({ targetType }) => targetType ?? [])) ??
      settings?.saved?.find((it) => it.name === name)?.targetType;
    if (wanted === undefined && name === watermark && found === 'text') return markType(columns);
    if (wanted === undefined) return found ?? (name === watermark ? TIMESTAMP : 'text');
    if (found !== undefined && familyOf(found) === familyOf(wanted)) return found;
    return name === watermark ? watermarkType(wanted) : 'text';
  };
  return names.map((name) => {
    const columns = columnsOf(members, name);
    const found = field(name, typeOf(name, columns), true);
    const [first, ...others] = columns.filter(({ targetType }) => targetType !== undefined);
    const isAsWritten = first?.targetType === found.targetType && others.every(({ type }) => type === first.type);
    return isAsWritten ? { ...found, type: first.type } : found;
  });
}

/** A field as it is to be read into a column of the type `stored`, which one odd value must not turn into text. */
export function fieldWithin(members: Member[], found: FieldMetadata, stored: string): FieldMetadata {
  const columns = columnsOf(members, found.name);
  const isClock = (stored === TIME || stored === 'interval') && found.targetType === 'text';
  if (isClock && columns.every(({ holds, targetType }) => !targetType || holds?.mostly === 'durations')) {
    return field(found.name, stored, found.nullable);
  }
  const family = familyOf(stored);
  const widens = familyOf(found.targetType) === family && !stored.includes('with time');
  if (family === 'text' || widens) return found;
  return field(found.name, commonTypeWithin(stored, columns), found.nullable);
}

function columnsOf(members: Member[], name: string): FileColumn[] {
  return members.flatMap(({ columns }) => columns.get(name) ?? []);
}

function commonTypeWithin(stored: string, columns: FileColumn[]): string {
  return commonType(columns.map((column) => typeWithin(stored, holdingsOf(column)))) ?? stored;
}

/** A type that the stored column can be widened to without becoming text. Values that do not fit it are rejected. */
function typeWithin(stored: string, { fractions, times }: Holdings): string {
  const family = familyOf(stored);
  if (family === 'number') return /int/.test(stored) && !fractions ? 'bigint' : 'numeric';
  if (family !== 'date') return family;
  if (stored.includes('with time')) return TIMESTAMPTZ;
  return stored !== 'date' || times ? TIMESTAMP : 'date';
}

function holdingsOf({ holds, targetType = 'text' }: FileColumn): Holdings {
  if (holds) return holds;
  const family = familyOf(targetType);
  if (family === 'number') return { mostly: 'numbers', fractions: !/int/.test(targetType) };
  if (family !== 'date') return {};
  return targetType.includes('with time') ? { mostly: 'instants' } : { mostly: 'dates', times: targetType !== 'date' };
}

/** A watermark with a few odd values takes the type of the others. */
function markType(columns: FileColumn[]): string {
  const kinds = new Set(columns.map((column) => holdingsOf(column).mostly));
  if (kinds.has('dates')) return commonTypeWithin('date', columns);
  if (kinds.has('instants')) return TIMESTAMPTZ;
  return kinds.has('numbers') ? 'bigint' : 'text';
}

/** A watermark cannot be text, so one whose values do not all fit is read as the kind of type declared for it. */
function watermarkType(wanted: string): string {
  const family = familyOf(wanted);
  if (family !== 'date') return family === 'number' ? 'bigint' : 'text';
  if (/^date/i.test(wanted)) return 'date';
  return /tz|with time/i.test(wanted) ? TIMESTAMPTZ : TIMESTAMP;
}

function field(name: string, targetType: string, nullable: boolean): FieldMetadata {
  return { name, type: shortName(targetType), targetType, nullable };
}
