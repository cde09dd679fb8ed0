/** The zone that a read's filter, or a view, is evaluated in. */
import { Failure } from '../../protocol/failure';
import { errorNumber } from '../common/database-failure';
import type { ReadRequest } from '../common/source';
import type { Connection } from './connection';
import { quoteText } from './quote';
import { serverZone } from './server-zone';
import { mappingOf } from './types';

export const UTC = '+00:00';
const UNKNOWN_ZONE = 1298;
const ZONED_SQL = /\b(now|curdate|curtime|current_\w+|localtime\w*|sysdate|\w*unix\w*|select|time_zone)\b/i;

/** Sets the session's zone for a read, and tells whether that is UTC. */
export async function setReadZone(connection: Connection, request: ReadRequest): Promise<boolean> {
  const wanted = dependsOnZone(request) ? (request.timezone ?? 'UTC') : 'UTC';
  const zone = inMysqlTerms(wanted);
  try {
    await connection.run(`set time_zone = ${quoteText(zone)}`);
  } catch (error) {
    if (errorNumber(error) !== UNKNOWN_ZONE) throw error;
    if (wanted !== (await serverZone(connection))) throw unknownZone(connection, wanted);
    await connection.run('set time_zone = @@global.time_zone');
  }
  return zone === UTC;
}

/** Many servers know no zones by name, which must not stop a read that has no use for one. */
function dependsOnZone({ object, condition }: ReadRequest): boolean {
  if (object.kind !== 'table') return true;
  if (condition === undefined) return false;
  const text = condition.replaceAll('``', '`').toLowerCase();
  const instants = object.fields.filter(({ type }) => mappingOf(type).form === 'instant');
  return ZONED_SQL.test(text) || instants.some(({ name }) => text.includes(name.toLowerCase()));
}

function inMysqlTerms(zone: string): string {
  if (/^(Etc\/)?(UTC|GMT)$/i.test(zone)) return UTC;
  const [, sign, hours, minutes = '00'] = /^(?:UTC|Etc\/GMT)?([+-])(\d\d?)(?::(\d\d))?$/i.exec(zone) ?? [];
  return sign ? `${sign === '-' ? '+' : '-'}${hours}:${minutes}` : zone;
}

function unknownZone({ name }: Connection, zone: string): Failure {
  return new Failure(
    `Connection "${name}": the server does not know the time zone ${zone}, which the filter or view is evaluated in. ` +
      `Load its time zone tables with mysql_tzinfo_to_sql, or remove the source's "timezone".`,
  );
}
