import { Failure } from '../../../protocol/failure';
import type { Driver } from '../../common/connector';
import { controlsTransaction, splitScript } from '../common/script';
import { sessionOver } from '../common/session';
import { copyIn } from './copy-in';
import { copyOutTo } from './copy-out';
import type { PostgresEndpoint } from './endpoint';
import { ServerConnection } from './server-connection';
import { ServerSource } from './server-source';
import { serverState } from './server-state';
import { streamQuery } from './stream-query';

export const driver: Driver<PostgresEndpoint> = {
  async openSession(endpoint, { signal }) {
    const connection = await ServerConnection.open(endpoint, 'target', signal);
    return sessionOver(connection, {
      copyFormat: 'binary',
      version: connection.version,
      encoding: connection.encoding,
      server: () => serverState(connection, connection.address),
      copyIn: (destination, data) => copyIn(connection, destination, connection.heartbeat.feeding(data)),
      copyOut: (select, options, write) => copyOutTo(connection, select, options, write),
    });
  },

  openSource: (endpoint, { signal }) => ServerSource.open(endpoint, signal),

  async runQuery(endpoint, sql, take, { signal }) {
    const [statement, ...others] = splitScript(sql);
    if (!statement || others.length > 0 || controlsTransaction(statement) || statement.input) {
      throw new Failure(`Connection "${endpoint.name}" is a server, where a query is read-only. Give one SELECT.`);
    }
    const connection = await ServerConnection.open(endpoint, 'source', signal);
    try {
      // After its first query a transaction cannot be made writable; and this one is never committed.
      await connection.runAll('begin read only; select');
      return await streamQuery(connection, statement.sql, take);
    } finally {
      await connection.close();
    }
  },
};
