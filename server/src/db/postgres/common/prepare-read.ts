import { Failure } from '../../../protocol/failure';
import { quoteText } from '../../../sql/quote';
import { isRowSecurityFailure } from '../../common/connection-failures';
import { hintComment } from '../../common/hints';
import type { ObjectName } from '../../common/metadata';
import type { Value } from '../../common/session';
import type { ReadRequest } from '../../common/source';
import { chunksToRead } from './chunks';
import { onlyRow, resultOf, type Connection } from './connection';
import { queryFields } from './describe-query';
import { fromClause, orderBy, readStatement, tableOf } from './read-statement';
import { BUILT_INS_ONLY, FAVOUR_LOOK_UPS } from './settings';
import { applyHints } from './tuning';

export interface PreparedRead {
  statement: string;
  /** The statement without its select list and its order. */
  from: string;
  ordered: boolean;
  warnings: string[];
  /** The source's time, after the snapshot was taken. */
  now: string;
}

interface LiveField {
  relkind: string;
  has_heirs: string;
  name: Value;
  type: Value;
  now: string;
}

/** Inside a read-only transaction: checks that the object is as it was described, and sets the read's settings. */
export async function prepareRead(connection: Connection, request: ReadRequest): Promise<PreparedRead> {
  const fields = await liveFields(connection, request);
  const [first] = fields;
  if (!first) throw changed(connection, request, 'it is gone');
  checkTypes(connection, request, fields);

  const chunks = first.has_heirs === 't' ? await chunksToRead(connection, request) : [];
  const descendants = chunks === 'all' ? [] : [...request.descendants, ...chunks];
  const partitioned = first.relkind === 'p' || chunks === 'all';
  const statement = hintComment(request.hints) + readStatement({ ...request, descendants }, partitioned);
  const zone = quoteText(request.timezone ?? 'UTC');
  await connection.runAll(`select set_config('TimeZone', ${zone}, true), set_config('row_security', 'off', true);
    set local search_path to default`);
  if (request.keys?.areIndexed) await connection.runAll(FAVOUR_LOOK_UPS);
  await applyHints((sql) => connection.run(sql), request.hints);
  const warnings = request.options.rowSecurity === 'accept' ? await acceptRowSecurity(connection, statement) : [];
  const inOrder = request.preferredOrder && statement + orderBy(request.object, request.preferredOrder);
  const ordered = inOrder !== undefined && !(await needsSort(connection, inOrder));
  const from = fromClause({ ...request, descendants }, partitioned);
  return { statement: ordered ? inOrder : statement, from, ordered, warnings, now: first.now };
}

/** The planner sorts where no index has the order, and where following one would jump about a large table. */
async function needsSort(connection: Connection, statement: string): Promise<boolean> {
  const { rows } = await connection.run(`explain (format json) ${statement}`);
  return /"Node Type": "[^"]*Sort"/.test(rows[0]?.[0] ?? '');
}

async function liveFields(connection: Connection, { object, query }: ReadRequest): Promise<LiveField[]> {
  if (query !== undefined) {
    const fields = await queryFields(connection, query);
    const { now } = onlyRow<{ now: string }>(await connection.run('select clock_timestamp() as now'));
    return fields.map(({ name, type }) => ({ relkind: 'v', has_heirs: 'f', name, type, now }));
  }
  const answer = await connection.runAll(`set local search_path = ${BUILT_INS_ONLY};
    select c.relkind, c.relhassubclass and c.relkind <> 'p' as has_heirs, a.attname as name,
      format_type(a.atttypid, a.atttypmod) as type, clock_timestamp() as now
    from pg_class c left join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
    where c.oid = to_regclass(${quoteText(tableOf(object))})`);
  return resultOf<LiveField>(answer).rows;
}

/** With another type, a cast could round and binary values could be taken for something else. */
function checkTypes(connection: Connection, request: ReadRequest, live: LiveField[]): void {
  const types = new Map(live.map((field) => [field.name, field.type]));
  for (const { name, type } of [...request.fields, ...(request.watermark ? [request.watermark.field] : [])]) {
    const current = types.get(name);
    if (current === type) continue;
    const change = current ? `went from ${type} to ${current}` : 'is gone';
    throw changed(connection, request, `field "${name}" ${change}`);
  }
}

export function changed(connection: Connection, { object }: { object: ObjectName }, how: string): Failure {
  return new Failure(`Connection "${connection.name}": ${tableOf(object)} has just changed: ${how}. Run it again.`);
}

/** Planning the statement with row security off finds every policy that applies, those behind a view included. */
async function acceptRowSecurity(connection: Connection, statement: string): Promise<string[]> {
  await connection.runAll('savepoint row_security');
  try {
    await connection.run(`explain ${statement}`);
    return [];
  } catch (error) {
    if (!isRowSecurityFailure(error)) throw error;
    await connection.runAll('rollback to row_security; set local row_security = on');
    return ['Row security applies: only the rows that this login may see were read.'];
  }
}
