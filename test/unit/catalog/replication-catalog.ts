import { table } from '../../support/marked-catalog';

const FIELDS = 'id int, v text, doc json, op text, lsn bigint, at timestamptz';

export const staged = (...names) => ({ 'replications/sap': names.map((name) => table(`sap.${name}`, FIELDS)) });

export const STAGING = staged('orders', 'items');

/** A whole catalog file around the entries under the `tables` of the replication `sap`. */
export function replication(tables, settings = 'timestampField: at\nchangeField: op') {
  return `replications:\n  sap:\n${settings.replace(/^/gm, '    ')}\n    tables:\n${tables.replace(/^/gm, '      ')}\n`;
}
