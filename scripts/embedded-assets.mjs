// Puts what the embedded database needs at run time beside the bundles.
import { Buffer } from 'node:buffer';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { replaceFile } from './replace-file.mjs';

const library = dirname(createRequire(import.meta.url).resolve('@electric-sql/pglite'));
const RUNTIME_FILES = ['index.cjs', 'pglite.wasm', 'pglite.data'];
const TEMPLATE = 'empty-database.tar.br';

export async function copyEmbeddedAssets(dist) {
  for (const name of RUNTIME_FILES) await dist.copy(join(library, name), join('pglite', name));
  await dist.write(join('pglite', TEMPLATE), await readFile(await emptyDatabase()));
}

/** Unpacking a finished database is several times faster than initdb, so that runs here, once for each PGlite. */
async function emptyDatabase() {
  const { version } = JSON.parse(await readFile(join(library, '../package.json'), 'utf8'));
  const file = join(library, '../../../.cache/tidemark', `${version}-${TEMPLATE}`);
  if (existsSync(file)) return file;

  const { PGlite } = await import('@electric-sql/pglite');
  const database = await PGlite.create({ initDbStartParams: ['--wal-segsize=1'] });
  await database.exec('checkpoint');
  const archive = Buffer.from(await (await database.dumpDataDir('none')).arrayBuffer());
  await database.close();
  // The window spans the cluster's three nearly equal databases.
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 };
  await replaceFile(file, brotliCompressSync(archive, { params }));
  return file;
}
