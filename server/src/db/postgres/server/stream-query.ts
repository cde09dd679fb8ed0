import { Query, type QueryArrayConfig, type ResultBuilder } from 'pg';
import { pace, type TakeRows } from '../../common/query-rows';
import type { Value } from '../../common/session';
import { socketOf } from './pg-internals';
import type { ServerConnection } from './server-connection';

/** Runs exactly one statement, and answers with its count of rows. A failure takes the connection with it. */
export async function streamQuery(connection: ServerConnection, sql: string, take: TakeRows): Promise<number> {
  const { client, release } = await connection.takeTurn();
  // The extended protocol takes no more than one statement.
  const query = new Query({ text: sql, rowMode: 'array', queryMode: 'extended' } as QueryArrayConfig);
  let result: ResultBuilder | undefined;
  let rows = 0;
  const run = (add: (row: Value[]) => void): Promise<void> =>
    new Promise((resolve, reject) => {
      query.on('row', (row, growing) => {
        result = growing;
        rows++;
        add(row as Value[]);
      });
      query.on('error', (error) => reject(connection.explain(error)));
      query.on('end', (whole) => resolve(void (result = whole)));
      client.query(query);
    });
  const socket = socketOf(client);
  const columns = (): string[] => result?.fields.map(({ name }) => name) ?? [];
  try {
    await pace({ run, columns, pause: () => socket.pause(), resume: () => socket.resume() }, take);
    return result?.rowCount ?? rows;
  } catch (error) {
    // While it still has its turn, this also cancels the statement.
    await connection.close();
    throw error;
  } finally {
    release();
  }
}
