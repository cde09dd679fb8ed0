// Opens a folder with PGlite itself, and answers queries as text. It has a thread of its own, since PGlite blocks.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { parentPort } from 'node:worker_threads';
import { PGlite, types } from '@electric-sql/pglite';

const library = dirname(createRequire(import.meta.url).resolve('@electric-sql/pglite'));
const pgliteWasmModule = await globalThis.WebAssembly.compile(readFileSync(join(library, 'pglite.wasm')));
const asText = Object.fromEntries(Object.keys(types.parsers).map((type) => [type, (text) => text]));

let database;

async function perform({ open, sql, values }) {
  if (sql) return (await database.query(sql, values, { rowMode: 'array', parsers: asText, serializers: asText })).rows;
  if (open) {
    database = await PGlite.create({ dataDir: open, pgliteWasmModule });
    await database.exec("set timezone = 'UTC'");
  } else await database.close();
  return [];
}

parentPort.on('message', (request) =>
  perform(request).then(
    (rows) => parentPort.postMessage({ rows }),
    (error) => parentPort.postMessage({ error: String(error?.message) }),
  ),
);
