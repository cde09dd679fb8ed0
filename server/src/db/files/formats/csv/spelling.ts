/** Puts a file's values as PostgreSQL spells them. */
import { Failure } from '../../../../protocol/failure';
import type { FileRow, WantedColumn } from '../format';
import { commonType, familyOf, shortName, TIMESTAMP, TIMESTAMPTZ } from '../types';
import { dateOrder, decimalMark, inferType, type Choice, type Evidence } from './column-types';
import type { ColumnProfile } from './columns';
import { readMoment, type DateOrder } from './dates';
import { isBigint, readDeclaredNumber, readNumber, type DecimalMark } from './numbers';
import type { CsvOptions } from './options';
import { RESPELT } from './traits';

export interface Spelling {
  /** Text keeps an empty value; any other type has NULL for it. */
  isText: boolean;
  /** Absent where values pass as they are. Undefined for one that does not fit. */
  convert?: (value: string) => string | undefined;
  expected?: string;
  /** For a value that does not fit a type which the catalog did not ask for. */
  remedy?: string;
}

const REMEDIES = {
  number: 'could have a decimal mark or a thousands separator. Set the option "decimal" to "." or ","',
  date: 'can be read as more than one date. Set the option "dateFormat", such as DD/MM/YYYY, MM/DD/YYYY or DD.MM.YY',
};

export const TYPE_REMEDY =
  'If it stands for no value, list it in the option "nullValues". To keep such values, give the field "type: text".';

/** Fails where the file leaves open what a value means. */
export function spellingOf(
  file: string,
  field: WantedColumn,
  column: ColumnProfile,
  profile: Evidence,
  options: CsvOptions,
  page: boolean,
): Spelling {
  const { name, targetType, declaredType: wanted } = field;
  const family = familyOf(targetType === 'text' ? (wanted ?? targetType) : targetType);
  if (family === 'text') return { isText: true };
  const declared = column.declared || wanted !== undefined;
  if (!page) refuseMostlyText(file, field, column);
  const fits = commonType([inferType(column, profile, options) ?? targetType, targetType]) === targetType;
  const remedy = declared ? undefined : TYPE_REMEDY;
  if (family === 'boolean') {
    if (declared || fits) return { isText: false, convert: column.any & RESPELT ? (value) => value : undefined };
    return {
      isText: false,
      convert: (value) => /^(?:true|false)$/i.exec(value)?.[0],
      expected: 'true or false',
      remedy,
    };
  }
  const choice: Choice<DecimalMark | DateOrder> = (family === 'number' ? decimalMark : dateOrder)(
    column,
    profile,
    options,
  );
  const { chosen, doubt } = choice;
  if (doubt && page) return { isText: true };
  if (doubt) {
    const value = field.isWithheld ? 'the value' : `"${doubt.value}"`;
    throw new Failure(
      `${file}, line ${doubt.line}: ${value} in the field "${name}" ${REMEDIES[family]}, or give the field "type: text".`,
    );
  }
  if (!declared && fits && !(column.any & RESPELT)) return { isText: false };
  const isNumber = chosen === '.' || chosen === ',';
  return { ...(isNumber ? numberSpelling(targetType, chosen, declared) : dateSpelling(targetType, chosen)), remedy };
}

export function numberSpelling(type: string, mark: DecimalMark, declared: boolean): Spelling {
  const convert = (value: string): string | undefined => {
    const number = (declared ? readDeclaredNumber : readNumber)(value, mark);
    return type === 'bigint' && !isBigint(number ?? '') ? undefined : number;
  };
  return {
    isText: false,
    convert,
    expected: `a ${type === 'bigint' ? 'whole ' : ''}number with the decimal mark "${mark}"`,
  };
}

export function dateSpelling(type: string, order: DateOrder): Spelling {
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

/** For a field that is to be read as something other than text. */
export function refuseMostlyText(file: string, field: WantedColumn, column: ColumnProfile): void {
  if (!column.plainText || column.declared || field.declaredType !== undefined) return;
  throw new Failure(
    `${file}: the field "${field.name}" was loaded as ${shortName(field.targetType)}, but now holds mostly text. ` +
      'Fix the file, or give the field "type: text".',
  );
}

export function markUnfit(row: FileRow, index: number, { expected = 'valid', remedy }: Partial<Spelling>): void {
  if (row.unfit) row.unfit.others?.push(index);
  else row.unfit = { index, expected, remedy, others: [] };
}
