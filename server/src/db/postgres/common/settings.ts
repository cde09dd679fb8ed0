import { quoteText } from '../../../sql/quote';

export type Settings = Record<string, string>;

/** Makes a value's text the same everywhere. */
export const VALUE_SETTINGS: Settings = {
  client_encoding: 'UTF8',
  TimeZone: 'UTC',
  DateStyle: 'ISO, MDY',
  IntervalStyle: 'postgres',
  extra_float_digits: '3',
  bytea_output: 'hex',
  xmloption: 'content',
  array_nulls: 'on',
  standard_conforming_strings: 'on',
  quote_all_identifiers: 'off',
};

/** Those, and what lets a long load finish. */
export const COMMON_SETTINGS: Settings = {
  ...VALUE_SETTINGS,
  statement_timeout: '0',
  transaction_timeout: '0',
  idle_session_timeout: '0',
  idle_in_transaction_session_timeout: '0',
};

/** No user's function, operator or table can stand in for a built-in one. */
export const BUILT_INS_ONLY = 'pg_catalog, pg_temp';

/**
 * A source keeps its own `lc_monetary`, because that is the only record of where the decimal point of its `money`
 * values lies: under another one, 1000 yen would be read as 10.00.
 */
export const TARGET_SETTINGS: Settings = { ...COMMON_SETTINGS, search_path: BUILT_INS_ONLY, lc_monetary: 'C' };

/** Skips the settings that this version of PostgreSQL does not have. Where `isLocal` holds, they end with the transaction. */
export function pinStatement(settings: Settings, isLocal = 'false'): string {
  const pairs = Object.entries(settings).map(([name, value]) => `(${quoteText(name)}, ${quoteText(value)})`);
  return `select pg_catalog.set_config(name, value, ${isLocal}) from (values ${pairs.join(', ')}) as pinned (name, value)
    where pg_catalog.current_setting(name, true) is not null`;
}

/** Until the transaction ends, a random read costs the planner little more than a sequential one. */
export const FAVOUR_LOOK_UPS = `select pg_catalog.set_config('random_page_cost', least(
  pg_catalog.current_setting('random_page_cost')::real, 1.1 * pg_catalog.current_setting('seq_page_cost')::real)::text, true)`;
