import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** Matches a relative import that climbs into one of the named layers. */
const layers = (...names) => `^(\\.\\./)+(${names.join('|')})(/|$)`;

const ban = {
  io: {
    regex: '^(node:)?(fs|net|tls|dns|dgram|http|https|http2|child_process|worker_threads|readline)(/|$)',
    message: 'sql, catalog and language do no I/O.',
  },
  outerLayers: {
    regex: layers('folder', 'db', 'engine', 'lsp', 'cli'),
    message: 'sql, catalog and language depend on no layer that does I/O.',
  },
  catalog: { regex: `^yaml$|${layers('catalog', 'language')}`, message: 'sql knows no YAML and no catalog.' },
  databases: { regex: layers('db', 'engine', 'cli'), message: 'This layer reads files only, never a database.' },
  callers: { regex: layers('engine', 'cli', 'lsp'), message: 'db is called by these layers, and never calls them.' },
  frontEnds: { regex: layers('cli', 'lsp'), message: 'The engine does not know who calls it.' },
  anyLayer: { regex: '^\\.\\./', message: 'protocol is shared by every process, so it imports no other layer.' },
  editor: { regex: '^vscode$|/client/', message: 'The server also runs outside VS Code.' },
  server: { regex: '/server/src/(?!protocol/)', message: 'The client imports only protocol from the server.' },
};

/** Each driver, by the one folder of db/ that may import it. */
const drivers = {
  postgres: '^pg(-[a-z-]+)?(/|$)',
  embedded: '^@electric-sql/',
  mysql: '^mysql2(/|$)',
  sqlite: '^node-sqlite3-wasm$',
  csv: '^csv-parse(/|$)',
};

function driversOtherThan(own) {
  return Object.entries(drivers)
    .filter(([folder]) => folder !== own)
    .map(([folder, regex]) => ({ regex, message: `This driver is imported only in db/${folder}.` }));
}

function importRules(folder, bans, ownDriver) {
  const patterns = [...bans, ...driversOtherThan(ownDriver)];
  // no-restricted-imports does not see import(), which is how drivers are loaded.
  const dynamic = patterns.map(({ regex, message }) => ({
    selector: `ImportExpression[source.value=/${regex.replaceAll('/', '\\u002F')}/]`,
    message,
  }));
  return {
    files: [`${folder}/**/*.ts`],
    rules: { 'no-restricted-imports': ['error', { patterns }], 'no-restricted-syntax': ['error', ...dynamic] },
  };
}

const serverLayer = (folder, bans, ownDriver) => importRules(`server/src/${folder}`, [ban.editor, ...bans], ownDriver);

export default defineConfig(
  globalIgnores(['dist/', 'out/', '.vscode-test/']),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { noInlineConfig: true },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'max-lines': ['error', 400],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  {
    files: ['client/**/*.ts', 'server/**/*.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  importRules('client', [ban.server]),
  {
    files: ['client/webview/**/*.ts'],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
          property,
          message: 'A page only ever sets text. Build elements with shared/dom.ts.',
        })),
      ],
    },
  },
  importRules('server/src', [ban.editor]),
  serverLayer('protocol', [ban.anyLayer]),
  serverLayer('sql', [ban.io, ban.outerLayers, ban.catalog]),
  serverLayer('{catalog,language}', [ban.io, ban.outerLayers]),
  serverLayer('{folder,lsp}', [ban.databases]),
  serverLayer('db', [ban.callers]),
  Object.keys(drivers).map((folder) => serverLayer(`db/${folder}`, [ban.callers], folder)),
  serverLayer('engine', [ban.frontEnds]),
);
