import { Failure } from '../../protocol/failure';
import { queryTable } from '../common/queries';
import type { ReadRequest } from '../common/source';
import type { Connection } from './connection';
import { liveFields, type FieldRow } from './describe';
import { LONGEST_VALUE, queryColumns } from './describe-query';
import { quoteName } from './quote';
import { isOddDate, readStatement } from './read-statement';
import { setReadZone } from './read-zone';
import { mappingOf } from './types';

export interface PreparedRead {
  statement: string;
  /** The source's time, after the snapshot was taken. */
  now: string;
}

type LiveField = Pick<FieldRow, 'name' | 'type' | 'charset'> & Partial<Pick<FieldRow, 'collation'>>;

export const BEGIN_SNAPSHOT = 'start transaction with consistent snapshot, read only';

/** Inside the snapshot: checks that the object is as it was described, and sets the read's zone. */
export async function prepareRead(connection: Connection, request: ReadRequest): Promise<PreparedRead> {
  const now = `${await connection.value('select utc_timestamp(6)')}+00`;
  const fields = await heldFields(connection, request);
  checkTypes(connection, request, fields);
  // Not for the whole session, as the types that a view is described with depend on it.
  if (request.object.kind === 'view') await connection.run(`set group_concat_max_len = ${LONGEST_VALUE}`);
  const statement = readStatement(request, {
    charsets: new Map(fields.map((field) => [field.name, field.charset])),
    collations: new Map(fields.map((field) => [field.name, field.collation ?? null])),
    inUtc: await setReadZone(connection, request),
    oddWatermarks: await hasOddWatermarks(connection, request),
  });
  return { statement, now };
}

/** From here to the end of the transaction, what the object reads cannot be altered. */
async function heldFields(connection: Connection, { object: { name }, query }: ReadRequest): Promise<LiveField[]> {
  if (query !== undefined) {
    await connection.run(`set group_concat_max_len = ${LONGEST_VALUE}`);
    return queryColumns(connection, query);
  }
  await connection.run(`select 1 from ${quoteName(name)} limit 0`);
  return (await liveFields(connection, name)).filter(({ object }) => object === name);
}

function checkTypes(connection: Connection, { object, fields, watermark }: ReadRequest, live: LiveField[]): void {
  const types = new Map(live.map((field) => [field.name, field.type]));
  for (const { name, type } of [...fields, ...(watermark ? [watermark.field] : [])]) {
    const current = types.get(name);
    if (current === type) continue;
    const change = `field "${name}" ${current ? `went from ${type} to ${current}` : 'is gone'}`;
    throw new Failure(`Connection "${connection.name}": ${object.name} has just changed: ${change}. Run it again.`);
  }
}

/** Asked apart, as this scans the field's index alone, where the same test in the read would scan the table. */
async function hasOddWatermarks(connection: Connection, request: ReadRequest): Promise<boolean> {
  const { object, watermark } = request;
  if (!watermark || (watermark.from ?? watermark.before) === undefined) return false;
  if (mappingOf(watermark.field.type).form !== 'date') return false;
  const odd = isOddDate(quoteName(watermark.field.name));
  const table = queryTable(request, 'mysql') ?? quoteName(object.name);
  return (await connection.run(`select 1 from ${table} where ${odd} limit 1`)).length > 0;
}
