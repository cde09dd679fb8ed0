// Bundles everything into dist/, so that neither the .vsix nor the npm package needs node_modules.
// `node esbuild.mjs cli server` builds only the named entries; `--debug` adds source maps and minifies nothing.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { Dist } from './scripts/dist.mjs';

const root = import.meta.dirname;
const dist = new Dist(root);
const debug = process.argv.includes('--debug');

/** Names stay, for the stacks of `--debug`. */
const COMPACT = { minifyWhitespace: true, minifySyntax: true, lineLimit: 200 };

/** The language server knows every connector, and opens no database. */
const WITHOUT_DRIVERS = { external: ['vscode', '*/driver.js'] };

/** The parts that the command line loads only when it needs them, by the imports that lead to each. */
const SEPARATE = {
  'mysql-client': /^mysql2$/,
  'binlog-reader': /\/zongji\.js$/,
  'mail-client': /^nodemailer$/,
  's3-client': /\/s3-sdk$/,
  'stdio-server': /\/lsp\/stdio\.js$/,
  'parquet-reader': /\/hyparquet\.js$/,
  'parquet-writer': /\/hyparquet-writer\.js$/,
  'zip-reader': /^yauzl$/,
  'xml-parser': /^saxes$/,
};

const entries = {
  cli: {
    source: 'server/src/cli/main.ts',
    executable: true,
    copyAssets: copyCliAssets,
    options: {
      ...COMPACT,
      // Node 20 has no `navigator`, and `pg` then loads all of `fetch` to tell where it runs.
      banner: { js: "'use strict';globalThis.navigator ??= { userAgent: 'Node.js' };" },
      plugins: [separately(SEPARATE)],
    },
  },
  server: { source: 'server/src/lsp/main.ts', copyAssets: copyFilterParser, options: WITHOUT_DRIVERS },
  extension: { source: 'client/src/extension.ts', copyAssets: buildWebviews },
  'embedded-worker': { source: 'server/src/db/postgres/embedded/worker.ts', copyAssets: copyEmbeddedDatabase },
};

const READABLE = {
  sourcemap: 'inline',
  sourcesContent: false,
  minify: false,
  minifyWhitespace: false,
  minifySyntax: false,
  lineLimit: 0,
};

/** What an entry loads, most of it only when a catalog needs it. */
const parts = {
  'mysql-client': { source: 'mysql2', options: COMPACT },
  'binlog-reader': {
    source: 'server/src/db/mysql/zongji.ts',
    options: { ...COMPACT, plugins: [separately({ 'mysql-client': SEPARATE['mysql-client'] })] },
  },
  'mail-client': { source: 'nodemailer', options: COMPACT },
  // Its ES modules let the unused commands be left out.
  's3-client': {
    source: 'server/src/db/files/storage/s3-sdk.ts',
    options: {
      ...COMPACT,
      mainFields: ['module', 'main'],
      conditions: ['module'],
      alias: { '@aws-sdk/credential-provider-node': './server/src/db/files/storage/s3-no-search.ts' },
    },
  },
  'stdio-server': { source: 'server/src/lsp/stdio.ts', options: { ...COMPACT, ...WITHOUT_DRIVERS } },
  'parquet-reader': { source: 'server/src/db/files/formats/parquet/hyparquet.ts', options: COMPACT },
  'parquet-writer': { source: 'server/src/engine/jobs/publish/hyparquet-writer.ts', options: COMPACT },
  'zip-reader': { source: 'yauzl', options: COMPACT },
  'xml-parser': { source: 'saxes', options: COMPACT },
  'mysql-grammar': { source: 'node-sql-parser/build/mysql.js' },
  'sqlite-grammar': { source: 'node-sql-parser/build/sqlite.js' },
  'sqlite-worker': { source: 'server/src/db/sqlite/worker.ts' },
  // A worker bundles this again, with the release of Temporal that is installed beside it.
  'temporal-workflows': {
    source: 'server/src/engine/orchestration/worker/workflows.ts',
    options: { external: ['@temporalio/*'] },
  },
};

async function copyCliAssets() {
  await copyFilterParser();
  for (const part of [...Object.keys(SEPARATE), 'sqlite-worker', 'temporal-workflows']) await buildEntry(part);
  await dist.copy('node_modules/node-sqlite3-wasm/dist/node-sqlite3-wasm.wasm');
}

/** libpg-query looks for its WebAssembly beside the running script. */
async function copyFilterParser() {
  await dist.copy('node_modules/libpg-query/wasm/libpg-query.wasm');
  await buildEntry('mysql-grammar');
  await buildEntry('sqlite-grammar');
}

async function copyEmbeddedDatabase() {
  const { copyEmbeddedAssets } = await import('./scripts/embedded-assets.mjs');
  await copyEmbeddedAssets(dist);
}

/** Each client/webview/NAME/main.ts becomes dist/webview/NAME.js and NAME.css. */
async function buildWebviews() {
  const folder = join(root, 'client/webview');
  const pages = (await readdir(folder)).map((name) => ({ in: join(folder, name, 'main.ts'), out: name }));
  const outputs = await bundle({
    entryPoints: pages.filter((page) => existsSync(page.in)),
    outdir: join(dist.folder, 'webview'),
    minify: true,
    target: 'chrome122',
    loader: { '.ttf': 'dataurl' },
  });
  for (const { path, contents } of outputs) await dist.write(path, Buffer.from(contents));
}

async function buildEntry(name) {
  const { source, executable, options, copyAssets } = entries[name] ?? parts[name];
  const outputs = await bundle({
    entryPoints: { [name]: source },
    outdir: dist.folder,
    platform: 'node',
    target: 'node20',
    external: ['vscode', 'pg-native'],
    // Its own bundles are CommonJS, which `import()` would have to scan for exports.
    supported: { 'dynamic-import': false },
    ...options,
  });
  for (const { path, text } of outputs) {
    const hashbang = executable && !text.startsWith('#!') ? '#!/usr/bin/env node\n' : '';
    await dist.write(path, Buffer.from(hashbang + (executable ? asAscii(text) : text)), executable ? 0o755 : 0o644);
  }
  await copyAssets?.();
}

/** esbuild escapes all but regular expressions. One wide character has Node hold and scan the file at two bytes each. */
function asAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

async function bundle(options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    write: false,
    bundle: true,
    metafile: true,
    logLevel: 'silent',
    ...options,
    ...(debug ? READABLE : {}),
  });
  for (const { inputs } of Object.values(metafile.outputs)) {
    for (const [file, { bytesInOutput }] of Object.entries(inputs)) if (bytesInOutput > 0) dist.credit(file);
  }
  return outputFiles;
}

/** Leaves out the large imports that `bundles` maps to files of their own, which most commands then never read. */
function separately(bundles) {
  const setup = ({ onResolve }) => {
    for (const [name, filter] of Object.entries(bundles))
      onResolve({ filter }, () => ({ path: `./${name}.js`, external: true }));
  };
  return { name: 'separately', setup };
}

const named = process.argv.slice(2).filter((argument) => argument !== '--debug');
const names = named.length > 0 ? named : Object.keys(entries);
const unknown = names.find((name) => !Object.hasOwn(entries, name));
if (unknown) {
  console.error(`There is no entry "${unknown}". Choose from: ${Object.keys(entries).join(', ')}.`);
  process.exit(2);
}

for (const name of names) {
  try {
    await buildEntry(name);
  } catch (error) {
    console.error(`dist/${name}.js: ${error.message}`);
    process.exitCode = 1;
  }
}
if (named.length === 0 && !process.exitCode) await dist.finish();
