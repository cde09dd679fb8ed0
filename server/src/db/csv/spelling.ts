/** Puts a file's values as PostgreSQL spells them. */
import type { FieldMetadata } from '../../catalog/metadata';
import { Failure } from '../../protocol/failure';
import type { ReadRequest } from '../source';
import { dateOrder, decimalMark, familyOf, TIMESTAMP, TIMESTAMPTZ, type Choice } from './column-types';
import { readMoment, type DateOrder } from './dates';
import type { Member } from './describe';
import { isBigint, readDeclaredNumber, type DecimalMark } from './numbers';
import type { CsvOptions } from './options';
import type { ColumnProfile } from './profile';
import { RESPELT } from './traits';

export interface Spelling {
  /** Text keeps an empty value; any other type has NULL for it. */
  isText: boolean;
  /** Absent where values pass as they are. Undefined for one that does not fit. */
  convert?: (value: string) => string | undefined;
  expected?: string;
}

const REMEDIES = {
  number: 'could have a decimal mark or a thousands separator. Set the option "decimal" to "." or ","',
  date: 'can be read as more than one date. Set the option "dateFormat", such as DD/MM/YYYY, MM/DD/YYYY or DD.MM.YY',
};

/** Fails where the file leaves open what a value means. */
export function spellingOf(
  field: FieldMetadata,
  column: ColumnProfile,
  { file, profile }: Member,
  options: CsvOptions,
  { files, page }: ReadRequest,
): Spelling {
  const { name, targetType } = field;
  const wanted = files && Object.hasOwn(files.wantedTypes, name) ? files.wantedTypes[name] : undefined;
  const family = familyOf(targetType === 'text' ? (wanted ?? targetType) : targetType);
  if (family === 'text') return { isText: true };
  if (family === 'boolean') return { isText: false, convert: column.any & RESPELT ? (value) => value : undefined };
  const choice: Choice<DecimalMark | DateOrder> = (family === 'number' ? decimalMark : dateOrder)(
    column,
    profile,
    options,
  );
  const { chosen, doubt } = choice;
  if (doubt && page) return { isText: true };
  if (doubt) {
    const value = files?.withheld.includes(name) ? 'the value' : `"${doubt.value}"`;
    throw new Failure(
      `${file.name}, line ${doubt.line}: ${value} in the field "${name}" ${REMEDIES[family]}, or give the field "type: text".`,
    );
  }
  if (!column.declared && wanted === undefined && !(column.any & RESPELT)) return { isText: false };
  return chosen === '.' || chosen === ',' ? numberSpelling(targetType, chosen) : dateSpelling(targetType, chosen);
}

function numberSpelling(type: string, mark: DecimalMark): Spelling {
  const convert = (value: string): string | undefined => {
    const number = readDeclaredNumber(value, mark);
    return type === 'bigint' && !isBigint(number ?? '') ? undefined : number;
  };
  return {
    isText: false,
    convert,
    expected: `a ${type === 'bigint' ? 'whole ' : ''}number with the decimal mark "${mark}"`,
  };
}

function dateSpelling(type: string, order: DateOrder): Spelling {
  const convert = (value: string): string | undefined => {
    const moment = readMoment(value, order) ?? (/^\d{8}$/.test(value) ? readMoment(value, 'YMD') : undefined);
    if (!moment || (type === 'date' && moment.timed)) return undefined;
    return (type === TIMESTAMP && moment.zoned) || (type === TIMESTAMPTZ && !moment.zoned) ? undefined : moment.text;
  };
  return {
    isText: false,
    convert,
    expected: `a valid ${type === 'text' ? 'date' : type} (dates are read as ${order})`,
  };
}
