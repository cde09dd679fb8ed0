import type { FieldPacket } from 'mysql2';
import { Failure } from '../../protocol/failure';
import { pace, type PushedRows, type TakeRows } from '../common/query-rows';
import type { Value } from '../common/session';
import { Connection } from './connection';
import { refuseCutResult } from './cut-result';
import type { MysqlEndpoint } from './endpoint';

const QUOTED_OR_COMMENT = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\/\*(?!M?!).*?\*\/|(?:#|--(?=\s))[^\n]*/gs;
const READS = /^[\s(]*(select|with|values|table|show|describe|desc|explain)\b/i;
/** A second statement, a comment that the server runs, or a file written on the server. */
const DOES_MORE = /;\s*\S|\/\*M?!|into\s+(outfile|dumpfile)\b/i;

const BINARY_CHARSET = 63;
/** VARCHAR, BIT, VECTOR, the blobs, the strings and GEOMETRY. Numbers and times have the binary character set too. */
const BYTE_TYPES = [15, 16, 242, 249, 250, 251, 252, 253, 254, 255];

/** A read-only transaction does not stop SET GLOBAL, KILL and their like, so only statements that read are sent. */
export async function runQuery(
  endpoint: MysqlEndpoint,
  sql: string,
  take: TakeRows,
  signal?: AbortSignal,
): Promise<number> {
  const code = sql.replace(QUOTED_OR_COMMENT, ' ');
  if (!READS.test(code) || DOES_MORE.test(code)) {
    throw new Failure(`Connection "${endpoint.name}" is a server, where a query is read-only. Give one SELECT.`);
  }
  const connection = await Connection.open(endpoint, signal);
  try {
    await connection.run('start transaction read only');
    const count = await pace(statement(connection, sql), take);
    await refuseCutResult(connection, 'the query');
    return count;
  } finally {
    await connection.close();
  }
}

function statement(connection: Connection, sql: string): PushedRows<number> {
  let fields: FieldPacket[] = [];
  return {
    async run(add) {
      let count = 0;
      await connection.eachRow(
        sql,
        (described) => (fields = described),
        (row) => {
          count++;
          add(fields.map((field, index) => printed(row[index], field)));
        },
      );
      return count;
    },
    columns: () => fields.map(({ name }) => name),
    pause: () => connection.pause(),
    resume: () => connection.resume(),
  };
}

function printed(value: Buffer | null | undefined, { characterSet, columnType = 0 }: FieldPacket): Value {
  if (!value) return null;
  const isBytes = characterSet === BINARY_CHARSET && BYTE_TYPES.includes(columnType);
  return isBytes ? `0x${value.toString('hex')}` : value.toString();
}
