import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Row } from '../../support/postgres';
import type { Reader, Site, Target } from './place';

/** Before there is a database: it has no table, and so no constraint. */
const NOTHING: Reader = { query: () => Promise.resolve([[null]]) };

/** It is a copy that is looked at, so that the recovery from a kill is left to Tidemark. */
export function embedded({ folder }: Site): Promise<Target> {
  const directory = join(folder, '.tidemark', 'lake');
  const copy = join(folder, '.copy');
  const thread = new Worker(join(__dirname, 'embedded-thread.mjs'), { execArgv: [] });

  async function ask(request: object): Promise<Row[]> {
    thread.postMessage(request);
    const [{ rows, error }] = (await once(thread, 'message')) as [{ rows: Row[]; error?: string }];
    if (error !== undefined) throw new Error(`The embedded database: ${error}`);
    return rows;
  }

  return Promise.resolve({
    url: 'embedded:lake',
    async look(work) {
      if (!existsSync(join(directory, 'data')) || existsSync(join(directory, 'unfinished'))) return work(NOTHING);
      await cp(join(directory, 'data'), copy, { recursive: true });
      await ask({ open: copy });
      try {
        return await work({ query: (sql, values) => ask({ sql, values }) });
      } finally {
        await ask({});
        await rm(copy, { recursive: true });
      }
    },
    remove: async () => void (await thread.terminate()),
  });
}
