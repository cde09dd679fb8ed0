/** Puts a file's values as PostgreSQL spells them. */
import { Failure } from '../../../protocol/failure';
import type { FieldMetadata } from '../../common/metadata';
import type { ReadRequest } from '../../common/source';
import {
  commonType,
  dateOrder,
  decimalMark,
  familyOf,
  inferType,
  TIMESTAMP,
  TIMESTAMPTZ,
  type Choice,
} from './column-types';
import type { ColumnProfile } from './columns';
import { readMoment, type DateOrder } from './dates';
import type { Member } from './describe';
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

const TYPE_REMEDY =
  'If it stands for no value, list it in the option "nullValues". To keep such values, give the field "type: text".';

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
  const declared = column.declared || wanted !== undefined;
  if (column.plainText && !declared && !page) {
    throw new Failure(
      `${file.name}: the field "${name}" was loaded as ${field.type}, but now holds mostly text. ` +
        'Fix the file, or give the field "type: text".',
    );
  }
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
    const value = files?.withheld.includes(name) ? 'the value' : `"${doubt.value}"`;
    throw new Failure(
      `${file.name}, line ${doubt.line}: ${value} in the field "${name}" ${REMEDIES[family]}, or give the field "type: text".`,
    );
  }
  if (!declared && fits && !(column.any & RESPELT)) return { isText: false };
  const isNumber = chosen === '.' || chosen === ',';
  return { ...(isNumber ? numberSpelling(targetType, chosen, declared) : dateSpelling(targetType, chosen)), remedy };
}

function numberSpelling(type: string, mark: DecimalMark, declared: boolean): Spelling {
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
