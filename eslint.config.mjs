import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { layoutRule } from './scripts/layout.mjs';

const ban = {
  io: {
    regex: '^(node:)?(fs|net|tls|dns|dgram|http|https|http2|child_process|worker_threads|readline)(/|$)',
    message: 'sql, catalog and language do no I/O.',
  },
  yaml: { regex: '^yaml$', message: 'sql knows no YAML.' },
  databases: {
    regex: '/db/(?!common/|registry$)',
    message: "This layer knows a connector's declaration, and never opens a database.",
  },
  connectors: {
    regex: '/db/(?!common/|postgres/common/|registry$|connect$)',
    message: 'The engine reaches a source through the registry, and goes by its capabilities.',
  },
  editor: { regex: '^vscode$|/client/', message: 'The server also runs outside VS Code.' },
  server: { regex: '/server/src/(?!protocol/)', message: 'The client imports only protocol from the server.' },
};

/** Each driver, by the one folder of db/ that may import it. */
const drivers = {
  'postgres/{server,common}': '^pg(-[a-z-]+)?(/|$)',
  'postgres/embedded': '^@electric-sql/',
  mysql: '^(mysql2|@vlasky/zongji)(/|$)',
  sqlite: '^node-sqlite3-wasm$',
  files: '^(csv-parse|yauzl|saxes|@aws-sdk|@smithy)(/|$)',
};

function driversOtherThan(own) {
  return Object.entries(drivers)
    .filter(([folder]) => folder !== own)
    .map(([folder, regex]) => ({ regex, message: `This driver is imported only in db/${folder}.` }));
}

const ENGINE_SYNTAX = [
  {
    selector: ':matches(BinaryExpression, SwitchCase) > Literal[value=/^(postgres|embedded|mysql|sqlite|csv)$/]',
    message: "Ask for a connector's capabilities, and not for its name.",
  },
];

const ALTER_TABLE = {
  selector: ':matches(TemplateElement[value.raw=/^alter table/], Literal[value=/^alter table/])',
  message: 'Tables are altered through engine/target/alter-table.ts.',
};

function importRules(folder, bans, ownDriver, syntax = []) {
  const patterns = [...bans, ...driversOtherThan(ownDriver)];
  // no-restricted-imports does not see import(), which is how drivers are loaded.
  const dynamic = patterns.map(({ regex, message }) => ({
    selector: `ImportExpression[source.value=/${regex.replaceAll('/', '\\u002F')}/]`,
    message,
  }));
  return {
    files: [`${folder}/**/*.ts`],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      'no-restricted-syntax': ['error', ...dynamic, ...syntax],
    },
  };
}

const serverLayer = (folder, bans, ...rest) => importRules(`server/src/${folder}`, [ban.editor, ...bans], ...rest);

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
    plugins: { tidemark: { rules: { layout: layoutRule } } },
    rules: {
      'tidemark/layout': 'error',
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
  serverLayer('{common,sql}', [ban.io, ban.yaml]),
  serverLayer('{catalog,language}', [ban.io, ban.databases]),
  serverLayer('{folder,lsp}', [ban.databases]),
  Object.keys(drivers).map((folder) => serverLayer(`db/${folder}`, [], folder)),
  serverLayer('engine', [ban.connectors], undefined, ENGINE_SYNTAX),
  {
    ...serverLayer('engine', [ban.connectors], undefined, [...ENGINE_SYNTAX, ALTER_TABLE]),
    ignores: ['**/target/alter-table.ts', '**/state/*migrations.ts'],
  },
);
