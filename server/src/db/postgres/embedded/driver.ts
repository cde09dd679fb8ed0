import { existsSync } from 'node:fs';
import { liveClaims } from '../../common/claims';
import type { Driver } from '../../common/connector';
import { splitScript } from '../common/script';
import { copyOutStatement, sessionOver } from '../common/session';
import { copyIn } from './copy-in';
import { EmbeddedConnection } from './embedded-connection';
import { EmbeddedSource } from './embedded-source';
import type { EmbeddedEndpoint } from './endpoint';
import { isCreated } from './layout';
import { runScript } from './run-script';
import { Spool } from './spool';

export const driver: Driver<EmbeddedEndpoint> = {
  async openSession(endpoint, options) {
    const connection = await EmbeddedConnection.open(endpoint, options);
    return sessionOver(connection, {
      copyFormat: 'text',
      copyIn: (destination, data) => copyIn(connection, destination, data),
      copyOut: (select, copyOptions, write) =>
        Spool.use(connection, endpoint.directory, async (spool) => {
          const rows = await spool.fill(copyOutStatement(select, copyOptions));
          for await (const chunk of spool.contents(options.signal)) await write(chunk);
          return rows;
        }),
    });
  },

  exists: ({ directory }) => isCreated(directory),

  isInUse: ({ directory }) => existsSync(directory) && liveClaims(directory, /^lock/).length > 0,

  async openSource(endpoint, { signal }) {
    return new EmbeddedSource(await EmbeddedConnection.open(endpoint, { signal }), endpoint.directory, signal);
  },

  async runQuery(endpoint, sql, take, { signal }) {
    const statements = splitScript(sql);
    const connection = await EmbeddedConnection.open(endpoint, { signal, create: 'yes' });
    try {
      return await runScript(connection, statements, take);
    } finally {
      await connection.close();
    }
  },
};
