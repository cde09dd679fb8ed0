/** A filter or a query can fail on a real value, which the database then quotes. */
import { DatabaseFailure, errorNumber } from '../../db/common/database-failure';
import type { Reading, Source } from '../../db/common/source';

/** The SQLSTATEs of a data exception, and of an error that a function raised. */
const QUOTES_VALUE = /^(22|P0|2F|38|39|XX000)/;

/** Those that are mostly about the statement's text, but also about a value that is taken for a name or a pattern. */
const QUOTES_NAME = /^(42601|42602|42P01|42704|42883|3F000)$/;

/** MySQL's numbers for errors that quote a value, and have only the general SQLSTATE. */
const MYSQL_QUOTES_VALUE = new Set([1105, 1139, 1210, 1300, 1366, 1411, 1525, 1772, 1918, 1977, 3854]);

/** The parts of a message that tell its cause, and hold no value. */
const CAUSES =
  /invalid input syntax for type [a-z ]+(?=: ")|invalid input (?:syntax|value)|out of range|division by zero|integer overflow|bad JSON path|(?:malformed|invalid) (?:JSON|array literal|regular expression)|syntax error|does not exist/i;

/** `sql` is what the source was asked, which a message may repeat. */
export function withoutValues(error: unknown, sql = ''): unknown {
  if (!(error instanceof DatabaseFailure) || error.breakdown || !mayQuoteValue(error, sql)) return error;
  const cause = CAUSES.exec(error.message)?.[0];
  return new DatabaseFailure(
    `The source failed on a value${cause ? `: ${cause}` : ''} (SQLSTATE ${error.code}). The rest of its message is withheld, as it could show a disabled or masked field. ` +
      'To see it, run the filter or the query with "tidemark query".',
    error.code,
  );
}

function mayQuoteValue(error: DatabaseFailure, sql: string): boolean {
  const { code = '', message } = error;
  if (QUOTES_VALUE.test(code) || MYSQL_QUOTES_VALUE.has(errorNumber(error) ?? 0)) return true;
  if (!QUOTES_NAME.test(code)) return false;
  const written = sql.replaceAll('"', '').toLowerCase();
  const quoted = [...message.replace(/^Connection "[^"]*"/, '').matchAll(/"([^"]*)"/g)];
  return quoted.some(([, text = '']) => !written.includes(text.toLowerCase()));
}

/** What `consume` itself throws passes as it is, since that is the target's. */
export function withoutValuesInErrors(source: Pick<Source, 'read'>): Pick<Source, 'read'> {
  return {
    read(request, consume) {
      const fail = (error: unknown): never => {
        throw withoutValues(error, `${request.query ?? ''} ${request.condition ?? ''}`);
      };
      async function* guarded(data: Reading['data']): AsyncGenerator<Buffer> {
        try {
          yield* data;
        } catch (error) {
          fail(error);
        }
      }
      let hasBegun = false;
      return source
        .read(request, (reading) => {
          hasBegun = true;
          const { writes } = reading;
          const counted = writes &&
            'count' in writes && { ...writes, count: (since: string) => writes.count(since).catch(fail) };
          return consume({ ...reading, data: guarded(reading.data), ...(counted && { writes: counted }) });
        })
        .catch((error: unknown) => {
          // Some sources run the whole statement first.
          if (!hasBegun) fail(error);
          throw error;
        });
    },
  };
}
