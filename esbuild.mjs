// Bundles everything into dist/, so that neither the .vsix nor the npm package needs node_modules.
// `node esbuild.mjs cli server` builds only the named entries; `--debug` adds source maps and minifies nothing.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { Dist } from './scripts/dist.mjs';
import { lazyBuiltIns, pgOnNode, separately } from './scripts/start-up-plugins.mjs';

const root = import.meta.dirname;
const dist = new Dist(root);
const debug = process.argv.includes('--debug');

const entries = {
  cli: { source: 'server/src/cli/launch.ts', executable: true, copyAssets: copyCliAssets },
  server: { source: 'server/src/lsp/main.ts', copyAssets: copyFilterParser },
  extension: { source: 'client/src/extension.ts', copyAssets: buildWebviews },
  'embedded-worker': { source: 'server/src/db/embedded/worker.ts', copyAssets: copyEmbeddedDatabase },
};

/** Names stay, for the stacks of `--debug`. */
const COMPACT = { minifyWhitespace: true, minifySyntax: true, lineLimit: 200 };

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
  // server/src/cli/launch.ts reads this as ASCII and calls it. Such a script has no import().
  commands: {
    source: 'server/src/cli/main.ts',
    ascii: true,
    options: {
      ...COMPACT,
      banner: { js: '(function (require, __filename, __dirname) {' },
      footer: { js: '})' },
      legalComments: 'eof',
      supported: { 'dynamic-import': false },
      plugins: [
        lazyBuiltIns,
        pgOnNode,
        separately({ 'mysql-client': /^mysql2$/, 'stdio-server': /\/lsp\/stdio\.js$/ }),
      ],
    },
  },
  'mysql-client': { source: 'mysql2', options: COMPACT },
  'stdio-server': { source: 'server/src/lsp/stdio.ts', options: COMPACT },
  'mysql-grammar': { source: 'node-sql-parser/build/mysql.js' },
  'sqlite-grammar': { source: 'node-sql-parser/build/sqlite.js' },
  'sqlite-worker': { source: 'server/src/db/sqlite/worker.ts' },
  // A worker bundles this again, with the release of Temporal that is installed beside it.
  'temporal-workflows': { source: 'server/src/engine/temporal/workflows.ts', options: { external: ['@temporalio/*'] } },
};

async function copyCliAssets() {
  await copyFilterParser();
  for (const part of ['commands', 'mysql-client', 'stdio-server', 'sqlite-worker', 'temporal-workflows'])
    await buildEntry(part);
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
  const { source, executable, ascii, options, copyAssets } = entries[name] ?? parts[name];
  const outputs = await bundle({
    entryPoints: { [name]: source },
    outdir: dist.folder,
    platform: 'node',
    target: 'node20',
    external: ['vscode', 'pg-native'],
    ...options,
  });
  for (const { path, text } of outputs) {
    const hashbang = executable && !text.startsWith('#!') ? '#!/usr/bin/env node\n' : '';
    await dist.write(path, Buffer.from(hashbang + (ascii ? inAscii(text) : text)), executable ? 0o755 : 0o644);
  }
  await copyAssets?.();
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

/** esbuild escapes all but regular expressions and comments. */
function inAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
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
