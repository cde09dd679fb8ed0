import { Failure } from '../../protocol/failure';
import type { ReadRequest } from '../common/source';
import type { Connection } from './connection';
import { liveFields, type FieldRow } from './describe';
import { quoteName } from './quote';
import { isOddDate, readStatement } from './read-statement';
import { setReadZone } from './read-zone';
import { mappingOf } from './types';

export interface PreparedRead {
  statement: string;
  /** The source's time, after the snapshot was taken. */
  now: string;
}

const LONGEST_VALUE = 2 ** 30;

export const BEGIN_SNAPSHOT = 'start transaction with consistent snapshot, read only';

/** Inside the snapshot: checks that the object is as it was described, and sets the read's zone. */
export async function prepareRead(connection: Connection, request: ReadRequest): Promise<PreparedRead> {
  const { name } = request.object;
  const now = `${await connection.value('select utc_timestamp(6)')}+00`;
  // From here to the end of the transaction, the table cannot be altered.
  await connection.run(`select 1 from ${quoteName(name)} limit 0`);
  const fields = (await liveFields(connection, name)).filter(({ object }) => object === name);
  checkTypes(connection, request, fields);
  // Not for the whole session, as the types that a view is described with depend on it.
  if (request.object.kind === 'view') await connection.run(`set group_concat_max_len = ${LONGEST_VALUE}`);
  const statement = readStatement(request, {
    charsets: new Map(fields.map((field) => [field.name, field.charset])),
    inUtc: await setReadZone(connection, request),
    oddWatermarks: await hasOddWatermarks(connection, request),
  });
  return { statement, now };
}

function checkTypes(connection: Connection, { object, fields, watermark }: ReadRequest, live: FieldRow[]): void {
  const types = new Map(live.map((field) => [field.name, field.type]));
  for (const { name, type } of [...fields, ...(watermark ? [watermark.field] : [])]) {
    const current = types.get(name);
    if (current === type) continue;
    const change = `field "${name}" ${current ? `went from ${type} to ${current}` : 'is gone'}`;
    throw new Failure(`Connection "${connection.name}": ${object.name} has just changed: ${change}. Run it again.`);
  }
}

/** Asked apart, as this scans the field's index alone, where the same test in the read would scan the table. */
async function hasOddWatermarks(connection: Connection, { object, watermark }: ReadRequest): Promise<boolean> {
  if (!watermark || (watermark.from ?? watermark.before) === undefined) return false;
  if (mappingOf(watermark.field.type).form !== 'date') return false;
  const odd = isOddDate(quoteName(watermark.field.name));
  return (await connection.run(`select 1 from ${quoteName(object.name)} where ${odd} limit 1`)).length > 0;
}
