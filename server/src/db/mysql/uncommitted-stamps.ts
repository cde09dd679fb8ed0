/**
 * NOW() is the start of a statement, but a transaction is recorded as starting when InnoDB is first reached, which is
 * after any wait for the table's lock. No list of the server tells of that wait later on, but the rows do.
 */
import { errorNumber } from '../common/database-failure';
import type { Value } from '../common/session';
import type { ReadRequest } from '../common/source';
import type { Connection } from './connection';
import type { OpenTransactions } from './open-transactions';
import { quoteName, quoteText } from './quote';
import { isTemporal, mappingOf } from './types';

/** How far back to look: MariaDB's default for `lock_wait_timeout`. */
const LONGEST_WAIT_SECONDS = 86_400;
/** A field or table that is gone or denied. The read itself says so, with a remedy. */
const UNREADABLE = [1054, 1142, 1143, 1146];

/** The rows whose stamps fall in one second. */
interface Second {
  /** In UTC. */
  start: Value;
  digest: string;
}

/** Moves `oldestOpen` back to the earliest stamp that is not committed. Call it as `openTransactions`, and after it. */
export async function withUncommittedStamps(
  connection: Connection,
  request: ReadRequest,
  open: OpenTransactions,
): Promise<OpenTransactions> {
  const query = open.hasWriters ? secondsQuery(request, open.oldestOpen.replace('+00', '')) : undefined;
  if (query === undefined) return open;
  const committed = await secondsAt(connection, 'read committed', query);
  const known = new Set(committed.map(({ start, digest }) => `${start} ${digest}`));
  // A second that differs for another reason, such as a commit in between, costs only a longer read next time.
  const differing = (await secondsAt(connection, 'read uncommitted', query)).flatMap(({ start, digest }) =>
    start === null || known.has(`${start} ${digest}`) ? [] : `${start}+00`,
  );
  return { ...open, oldestOpen: differing.reduce((a, b) => (b < a ? b : a), open.oldestOpen) };
}

async function secondsAt(connection: Connection, isolation: string, query: string): Promise<Second[]> {
  await connection.run(`set transaction isolation level ${isolation}`);
  await connection.run('start transaction read only');
  try {
    return await connection.run<Second>(query);
  } catch (error) {
    if (UNREADABLE.includes(errorNumber(error) ?? 0)) return [];
    throw error;
  } finally {
    await connection.abandon();
  }
}

/** Covers the stamps that are due to be read and older than `oldest`. An index on the field answers it alone. */
function secondsQuery({ object, fields, watermark, timezone }: ReadRequest, oldest: string): string | undefined {
  if (!watermark || object.kind !== 'table') return undefined;
  const { field, from } = watermark;
  const { form } = mappingOf(field.type);
  if (!isTemporal(form)) return undefined;
  const zone = form === 'instant' ? "'+00:00'" : timezone === undefined ? '@@global.time_zone' : offsetOf(timezone);
  const type = field.targetType === 'date' ? 'date' : 'datetime(6)';
  const asStamp = (utc: string): string => `cast(convert_tz(${utc}, '+00:00', ${zone}) as ${type})`;
  const column = quoteName(field.name);
  const start = /^\d{4}-\d\d-\d\d(?: [\d:.]+)?(?=(\+00)?$)/.exec(from ?? '')?.[0];
  const range = [
    `${column} < ${asStamp(quoteText(oldest))}`,
    `${column} >= ${asStamp(`${quoteText(oldest)} - interval ${LONGEST_WAIT_SECONDS} second`)}`,
    ...(start === undefined ? [] : [`${column} >= ${quoteText(start)}`]),
  ];
  const key = fields.filter(({ name }) => object.primaryKey?.includes(name));
  const row = [field, ...key].map(({ name }) => `cast(${quoteName(name)} as binary)`).join(', ');
  return `select convert_tz(stamp, ${zone}, '+00:00') as start, concat(count(*), ' ', sum(digest)) as digest
    from (select cast(left(${column}, 19) as datetime) as stamp, crc32(concat_ws(',', ${row})) as digest
          from ${quoteName(object.name)} where ${range.join(' and ')}) as stamps
    group by stamp`;
}

/** Many servers know no zones by name. Across a change of daylight saving, the greater offset gives the earlier time. */
function offsetOf(timeZone: string): string {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  const [now = '', before = ''] = [0, LONGEST_WAIT_SECONDS].map(
    (age) => /[+-]\d\d:\d\d$/.exec(format.format(Date.now() - age * 1000))?.[0] ?? '+00:00',
  );
  const size = (offset: string): number => Number(offset.replace(':', ''));
  return quoteText(size(now) > size(before) ? now : before);
}
