// Bundles everything into dist/, so that neither the .vsix nor the npm package needs node_modules.
// `node esbuild.mjs cli server` builds only the named entries.
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { replaceFile } from './scripts/replace-file.mjs';
import { lazyBuiltIns, pgOnNode, separately } from './scripts/start-up-plugins.mjs';

const root = import.meta.dirname;
const outdir = join(root, 'dist');

const entries = {
  cli: { source: 'server/src/cli/launch.ts', executable: true, copyAssets: copyCliAssets },
  server: { source: 'server/src/lsp/main.ts', copyAssets: copyFilterParser },
  extension: { source: 'client/src/extension.ts', copyAssets: buildWebviews },
  'embedded-worker': { source: 'server/src/db/embedded/worker.ts', copyAssets: copyEmbeddedDatabase },
};

/** Names stay, for the stacks of `--debug`. */
const COMPACT = { minifyWhitespace: true, minifySyntax: true, lineLimit: 200 };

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
};

async function copyCliAssets() {
  await copyFilterParser();
  for (const part of ['commands', 'mysql-client', 'stdio-server', 'sqlite-worker']) await buildEntry(part);
  const wasm = await readFile(join(root, 'node_modules/node-sqlite3-wasm/dist/node-sqlite3-wasm.wasm'));
  await replaceFile(join(outdir, 'node-sqlite3-wasm.wasm'), wasm);
}

/** libpg-query looks for its WebAssembly beside the running script. */
async function copyFilterParser() {
  const wasm = await readFile(join(root, 'node_modules/libpg-query/wasm/libpg-query.wasm'));
  await replaceFile(join(outdir, 'libpg-query.wasm'), wasm);
  await buildEntry('mysql-grammar');
  await buildEntry('sqlite-grammar');
}

async function copyEmbeddedDatabase() {
  const { copyEmbeddedAssets } = await import('./scripts/embedded-assets.mjs');
  await copyEmbeddedAssets(outdir);
}

/** Each client/webview/NAME/main.ts becomes dist/webview/NAME.js and NAME.css. */
async function buildWebviews() {
  const folder = join(root, 'client/webview');
  const pages = (await readdir(folder)).map((name) => ({ in: join(folder, name, 'main.ts'), out: name }));
  const { outputFiles } = await build({
    entryPoints: pages.filter((page) => existsSync(page.in)),
    outdir: join(outdir, 'webview'),
    write: false,
    bundle: true,
    minify: true,
    target: 'chrome122',
    loader: { '.ttf': 'dataurl' },
    logLevel: 'silent',
  });
  await mkdir(join(outdir, 'webview'), { recursive: true });
  for (const { path, contents } of outputFiles) await replaceFile(path, Buffer.from(contents));
}

async function buildEntry(name) {
  const { source, executable, ascii, options, copyAssets } = entries[name] ?? parts[name];
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: { [name]: source },
    outdir,
    write: false,
    bundle: true,
    platform: 'node',
    target: 'node20',
    external: ['vscode', 'pg-native'],
    logLevel: 'silent',
    ...options,
  });
  for (const { path, text } of outputFiles) {
    const hashbang = executable && !text.startsWith('#!') ? '#!/usr/bin/env node\n' : '';
    await replaceFile(path, Buffer.from(hashbang + (ascii ? inAscii(text) : text)), executable ? 0o755 : 0o644);
  }
  await copyAssets?.();
}

/** esbuild escapes all but regular expressions and comments. */
function inAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(entries);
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
