import type { InspectRequest } from '../format';
import type { DateOrder } from './dates';
import type { DecimalMark } from './numbers';

export interface CsvOptions {
  delimiter?: string;
  /** Null where a quote is a character like any other. */
  quote?: string | null;
  encoding?: string;
  /** 0 where there is no header. */
  headerRow?: number;
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
  nullValues: string[];
  totals?: string;
  units?: string;
}

const ORDERS: Record<string, DateOrder> = { D: 'DMY', M: 'MDY', Y: 'YMD' };

/** From the values that the catalog's schema has passed. */
export function csvOptions(options: Record<string, string | string[]>): CsvOptions {
  const one = (name: string): string | undefined => [options[name]].flat()[0];
  const headerRow = one('headerRow');
  return {
    delimiter: one('delimiter'),
    quote: one('quote') === 'none' ? null : one('quote'),
    encoding: one('encoding'),
    headerRow: headerRow === undefined ? undefined : Number(headerRow),
    decimal: one('decimal') as DecimalMark | undefined,
    dateOrder: ORDERS[one('dateFormat')?.charAt(0).toUpperCase() ?? ''],
    nullValues: [options.nullValues ?? []].flat(),
    totals: one('totals'),
    units: one('units'),
  };
}

export interface ProfileRequest extends Omit<InspectRequest, 'options'> {
  options: CsvOptions;
}
