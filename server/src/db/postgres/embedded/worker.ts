/** The thread that runs PGlite, which blocks while a statement runs and can only be stopped by ending its thread. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { parentPort } from 'node:worker_threads';
import { brotliDecompressSync } from 'node:zlib';
import type * as Library from '@electric-sql/pglite';
import type { Answer } from '../common/connection';
import type { ReportedError } from '../../common/connection-failures';
import type { RowBatch } from '../../common/query-rows';
import { anyStatements, NO_ANSWER, oneStatement } from '../common/wire';
import { durableOptions } from './durability';
import { exchange } from './exchange';
import type { Reply, Request } from './messages';
import { sendRows } from './row-channel';

/** Filled by scripts/embedded-assets.mjs. */
const ASSETS = join(__dirname, 'pglite');

/** Node has this global, but only the browser's typings declare it. */
declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };

let database: Library.PGlite | undefined;

async function open(folder: string | undefined, create: boolean): Promise<Library.PGlite> {
  const asset = (name: string): Buffer<ArrayBuffer> => readFileSync(join(ASSETS, name));
  const compiling = WebAssembly.compile(asset('pglite.wasm'));
  const { PGlite } = createRequire(__filename)(join(ASSETS, 'index.cjs')) as typeof Library;
  return PGlite.create({
    ...(folder !== undefined && { dataDir: `file://${folder}`, ...durableOptions(PGlite) }),
    loadDataDir: create ? new Blob([brotliDecompressSync(asset('empty-database.tar.br'))]) : undefined,
    fsBundle: new Blob([asset('pglite.data')]),
    pgliteWasmModule: await compiling,
  });
}

async function perform(request: Request): Promise<Answer> {
  if (request.type === 'open') {
    database = await open(request.folder, request.create);
    return NO_ANSWER;
  }
  if (!database) throw new Error('The embedded database is not open.');
  switch (request.type) {
    case 'run':
      return exchange(database, oneStatement(request.sql, request.parameters));
    case 'stream': {
      const { sql, outlet } = request;
      const overflow = (batch: RowBatch): void => outlet && sendRows(outlet, batch);
      return exchange(database, oneStatement(sql, []), { overflow }).finally(() => outlet?.port.close());
    }
    case 'runAll':
      return exchange(database, anyStatements(request.sql));
    case 'copyOut':
      return exchange(database, anyStatements(request.sql), request);
    case 'copyIn': {
      const [result] = await database.exec(request.sql, { blob: new Blob([request.rows]) });
      return { ...NO_ANSWER, command: 'COPY', count: result?.affectedRows ?? 0 };
    }
    case 'close':
      await database.close();
      database = undefined;
      return NO_ANSWER;
  }
}

/** An error's own properties do not survive the way to another thread. */
function plain(error: unknown): ReportedError {
  const { message = 'PostgreSQL stopped', code, detail, hint, routine } = Object(error) as Partial<ReportedError>;
  return { message, code, detail, hint, routine };
}

async function reply(request: Request): Promise<void> {
  const outcome = await perform(request).then(
    (answer) => ({ answer }),
    (error: unknown) => ({ error: plain(error) }),
  );
  parentPort?.postMessage({ ...outcome, inTransaction: database?.isInTransaction() ?? false } satisfies Reply);
}

let queue = Promise.resolve();
parentPort?.on('message', (request: Request) => {
  queue = queue.then(() => reply(request));
});
