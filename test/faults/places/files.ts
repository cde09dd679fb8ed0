import { mkdir, rename, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { startProxy } from '../../support/proxy';
import { KEYS, Seaweed } from '../../support/seaweed';
import { COLUMNS, type Entry, type History } from '../history';
import { Peer } from './peer';
import { stampNow, type Site, type Source } from './place';
import { starter } from './servers';

const FORMATS = {
  csv(rows: Entry[]) {
    const quoted = (text: string | null) => (text === null ? '' : `"${text.replaceAll('"', '""')}"`);
    const lines = rows.map((row) => Object.values({ ...row, note: quoted(row.note), stamp: `${row.stamp}:00` }).join());
    return Buffer.from(`${[Object.keys(COLUMNS).join(), ...lines].join('\n')}\n`);
  },
  'jsonl.gz'(rows: Entry[]) {
    const typed = rows.map((row) => ({
      ...row,
      id: +row.id,
      ref: +row.ref,
      step: +row.step,
      stamp: `${row.stamp}:00`,
    }));
    return gzipSync(typed.map((row) => `${JSON.stringify(row)}\n`).join(''));
  },
};

export type Ending = keyof typeof FORMATS;

/** A table that loses rows is one file, which each step replaces. Any other is a set, to which each step adds a file. */
function deliveries(
  history: History,
  ending: Ending,
  put: (path: string, bytes: Buffer) => Promise<void>,
): Source['begin'] {
  return () =>
    Promise.resolve({
      stamp: stampNow(),
      async commit(changes, step) {
        for (const change of changes) {
          const whole = history.tables.some(({ name, churn }) => name === change.table && churn.includes('delete'));
          const path = whole ? change.table : `${change.table}/${String(step).padStart(5, '0')}`;
          await put(`${path}.${ending}`, FORMATS[ending](whole ? history.rowsAfter(change) : change.added));
        }
      },
    });
}

export const folder =
  (ending: Ending) =>
  (site: Site): Promise<Source> => {
    const begin = deliveries(site.history, ending, async (path, bytes) => {
      const [unfinished, file] = [join(site.folder, 'unfinished'), join(site.folder, 'drops', path)];
      await mkdir(dirname(file), { recursive: true });
      await writeFile(unfinished, bytes);
      await rename(unfinished, file);
    });
    return Promise.resolve({ url: 'files:drops', begin, remove: () => Promise.resolve() });
  };

const SERVER = starter(async () => {
  const server = await Seaweed.start();
  return [server, server.stop];
});

export const bucket =
  (ending: Ending) =>
  async (site: Site): Promise<Source> => {
    const server = await site.servers.shared.get(SERVER);
    const proxy = await startProxy(server.port);
    const prefix = basename(site.folder);
    return {
      url: `s3://${server.bucket}/${prefix}?endpoint=${proxy.route(server.endpoint)}`,
      env: { AWS_ACCESS_KEY_ID: KEYS.accessKeyId, AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey },
      peer: new Peer(proxy),
      begin: deliveries(site.history, ending, (path, bytes) => server.put(`${prefix}/${path}`, bytes)),
      remove: () => proxy.close(),
    };
  };
