/** Fits a cell to its field's type. */
import type { ColumnProfile } from '../csv/columns';
import type { CsvOptions } from '../csv/options';
import { dateSpelling, numberSpelling, refuseMostlyText, TYPE_REMEDY, type Spelling } from '../csv/spelling';
import * as trait from '../csv/traits';
import type { WantedColumn } from '../format';
import { familyOf, shortName, TIME, TIMESTAMPTZ } from '../types';
import { NO_DATE, UNCALCULATED, WHOLE } from './values';

export type Unfit = Pick<Spelling, 'expected' | 'remedy'>;

export type Fit = (text: string, traits: number) => string | null | Unfit;

export function faultOf(traits: number): Unfit {
  if (traits & UNCALCULATED) {
    return {
      expected: 'a value, but a formula with no stored result',
      remedy: 'Open the workbook in a spreadsheet, have it calculated, and save it.',
    };
  }
  if (traits & NO_DATE) return { expected: 'a date, though its cell is formatted as one' };
  return {
    expected: 'a value, but an error',
    remedy: 'If it stands for no value, list it in the option "nullValues".',
  };
}

/** Undefined where every value passes as it is. */
export function fitOf(
  place: string,
  field: WantedColumn,
  column: ColumnProfile,
  options: CsvOptions,
  isPage: boolean,
): Fit | undefined {
  const { targetType, declaredType } = field;
  const family = familyOf(targetType === 'text' ? (declaredType ?? targetType) : targetType);
  if (targetType === TIME || targetType === 'interval') {
    const needed = targetType === TIME ? trait.TIME_OF_DAY : trait.DURATION;
    const unfit = { expected: targetType === TIME ? 'a time of day' : 'a duration', remedy: TYPE_REMEDY };
    return (text, traits) => (traits & needed ? text : text.trim() === '' ? null : unfit);
  }
  if (family === 'text') return undefined;
  if (!isPage) refuseMostlyText(place, field, column);
  const declared = column.declared || declaredType !== undefined;
  const remedy = declared ? undefined : TYPE_REMEDY;
  if (family === 'boolean') {
    const unfit = { expected: 'true or false', remedy };
    return (text) => (text.trim() === '' ? null : declared || /^(?:true|false)$/i.test(text) ? text : unfit);
  }
  if (family === 'number') {
    const marks = options.decimal ? [options.decimal] : (['.', ','] as const);
    const unfit = { expected: targetType === 'bigint' ? 'a whole number' : 'a number', remedy };
    const fromText = agreed(
      marks.map((mark) => numberSpelling(targetType, mark, declared)),
      unfit,
      'decimal',
    );
    return (text, traits) => {
      if (traits === 0) return fromText(text);
      return traits === WHOLE || (traits & trait.NUMBER && targetType !== 'bigint') ? text : unfit;
    };
  }
  const orders = options.dateOrder ? [options.dateOrder] : (['DMY', 'MDY'] as const);
  const unfit = { expected: `a valid ${targetType === 'text' ? 'date' : shortName(targetType)}`, remedy };
  const fromText = agreed(
    orders.map((order) => dateSpelling(targetType, order)),
    unfit,
    'dateFormat',
  );
  const needed = targetType === 'text' ? trait.DATE : targetType === TIMESTAMPTZ ? trait.ZONED : trait.ZONELESS;
  return (text, traits) => {
    if (traits & needed) return targetType === 'date' && traits & trait.TIMED ? unfit : text;
    if (traits !== 0) return traits === WHOLE && declared ? fromText(text) : unfit;
    const isOpen = !options.dateOrder && trait.traitsOf(text, options) & trait.SHORT_YEAR;
    return isOpen ? inDoubt('dateFormat') : fromText(text);
  };
}

/** A cell of text among numbers or dates counts as one where it can be read in only one way. */
function agreed(spellings: Spelling[], unfit: Unfit, option: string): (text: string) => ReturnType<Fit> {
  return (text) => {
    if (text.trim() === '') return null;
    const [first, second = first] = spellings.flatMap(({ convert }) => convert?.(text.trim()) ?? []);
    return first === undefined ? unfit : first === second ? first : inDoubt(option);
  };
}

function inDoubt(option: string): Unfit {
  return { expected: 'clear, as it is text that can be read in several ways', remedy: `Set the option "${option}".` };
}
