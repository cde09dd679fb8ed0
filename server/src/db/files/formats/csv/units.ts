/** Tells a row of units under the header from a first row of data. */
import type { ColumnProfile } from './columns';
import type { CsvOptions } from './options';
import type { CsvRecord } from './scanner';
import { traitsOf } from './traits';

const SYMBOLS = '[kMGdcmµμun]?(?:m|g|s|l|L|A|V|W|Wh|Ah|J|N|Pa|Hz|B|bar|mol|cal|t|Ω)|hPa|K|C|F|h|d';
const WORDS =
  'kg|pcs?|pieces?|ea|each|qty|count|items?|units?|stk|stück|percent|pct|ppm|ppb|rpm|psi|db|deg(?:rees?)? ?[cf]?|' +
  'secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?|months?|yrs?|years?|lbs?|oz|ft|in|mi|mph|gal|ha|' +
  'tonnes?|tons?|(?:kilo)?grams?|(?:kilo|centi|milli)?met(?:er|re)s?|lit(?:er|re)s?|euros?|dollars?|thousands?|millions?';
const SYMBOL = new RegExp(`^(?:${SYMBOLS}|[%‰]|[°º] ?[CF]?|[℃℉]|[kM]?\\p{Sc})$`, 'u');
const WORD = new RegExp(`^(?:${WORDS})\\.?$`, 'iu');
const CURRENCY = /^[kMT]?([A-Z]{3})$/;
const BRACKETED = /^(?:\[.*\]|\(.*\))$/;
/** What stands in such a row over a column that has no unit. */
const FILLER =
  /^(?:[-–—]+|#|n\/?a|none|units?:?|text|string|name|id|date|time|number|integer|utc|[ymdhs]{1,4}(?:[-./: T][ymdhs]{1,4})+)$/i;

/** By its own cells, before the columns are known. */
export function mayBeUnits({ values }: CsvRecord, options: CsvOptions): boolean {
  const cells = values.flatMap((value) => value?.trim() || []);
  if (options.units === 'keep' || cells.some((cell) => traitsOf(cell, options) !== 0)) return false;
  return options.units === 'skip' || cells.some((cell) => isUnit(cell) || BRACKETED.test(cell));
}

/** It is one if it names a unit over numbers, and has nothing that could be a value of its column. */
export function isUnitsRow({ values }: CsvRecord, columns: ColumnProfile[], options: CsvOptions): boolean {
  if (options.units === 'skip') return true;
  const cells = columns.flatMap((column, index) => {
    const text = values[index]?.trim() ?? '';
    const bare = BRACKETED.test(text) ? text.slice(1, -1).trim() : text;
    const overValues = column.fitting > column.castErrors;
    return text === '' || FILLER.test(bare) ? [] : { bare, bracketed: bare !== text, overValues };
  });
  const named = cells.some(({ bare, overValues }) => overValues && isUnit(bare));
  if (named) return cells.every(({ overValues, bracketed }) => overValues || bracketed);
  return cells.length > 1 && cells.every(({ bracketed }) => bracketed) && cells.some(({ overValues }) => overValues);
}

/** Also such as `km/h`, `m²`, `EUR per kg` and `in kg`. */
function isUnit(text: string): boolean {
  const parts = text.replace(/^[[(]|[\])]$|^in /g, '').split(/ per |[/·* ]/);
  return !FILLER.test(text) && parts.every((part) => isSimpleUnit(part.replace(/\^?-?[123²³]$/, '')));
}

function isSimpleUnit(text: string): boolean {
  const code = CURRENCY.exec(text)?.[1];
  return (
    SYMBOL.test(text) || WORD.test(text) || (code !== undefined && Intl.supportedValuesOf('currency').includes(code))
  );
}
