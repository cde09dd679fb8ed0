// The suites of `npm test`, and the programs that each needs.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { require as requireTypeScript } from 'tsx/cjs/api';

const { findPostgres } = requireTypeScript('../test/support/postgres-install.ts', import.meta.url);
const { findMariaDb } = requireTypeScript('../test/support/mariadb-install.ts', import.meta.url);
const { findTemporal, hasTemporalPackages } = requireTypeScript('../test/support/temporal-install.ts', import.meta.url);
const { findChromium, findCodeServer, desktopVsCode } = requireTypeScript(
  '../test/support/editor-programs.ts',
  import.meta.url,
);

const postgres = {
  name: 'PostgreSQL',
  found: findPostgres,
  remedy: 'Install it (Debian: apt-get install postgresql), or set TIDEMARK_PG_BIN to the folder of initdb.',
};
const mariadb = {
  name: 'MariaDB',
  found: findMariaDb,
  remedy: 'Install it (Debian: apt-get install mariadb-server).',
};
const sqlite = {
  name: 'sqlite3',
  found: () => spawnSync('sqlite3', ['-version']).status === 0,
  remedy: 'Install it (Debian: apt-get install sqlite3).',
};
const openssl = {
  name: 'openssl',
  found: () => spawnSync('openssl', ['version']).status === 0,
  remedy: 'Install it (Debian: apt-get install openssl).',
};
const git = {
  name: 'A git checkout',
  found: () => spawnSync('git', ['rev-parse', 'HEAD']).status === 0,
  remedy: 'Install git (Debian: apt-get install git), and run the tests in a clone.',
};
const temporal = {
  name: "Temporal's command line",
  found: findTemporal,
  remedy:
    'Run `micromamba create -p ~/.cache/tidemark/temporal -c conda-forge temporalio-cli=1.7.0`, ' +
    'or set TIDEMARK_TEMPORAL to where that is installed.',
};
const temporalPackages = { name: "Temporal's packages", found: hasTemporalPackages, remedy: 'Run `npm install`.' };
const chromium = {
  name: 'Chromium',
  found: findChromium,
  remedy: 'Install it (Debian: apt-get install chromium), or set TIDEMARK_CHROMIUM to its program.',
};
const codeServer = {
  name: 'code-server',
  found: findCodeServer,
  remedy:
    'Run `micromamba create -p ~/.cache/tidemark/code-server -c conda-forge code-server=4.114.0`, ' +
    'or set TIDEMARK_CODE_SERVER to where that is installed.',
};
const codeServerOrDesktop = {
  ...codeServer,
  remedy: `${codeServer.remedy} On a desktop, TIDEMARK_VSCODE=stable downloads VS Code and uses that.`,
};

/** The files of test/database that need no server. */
const SERVERLESS = [
  join('replication', 'embedded.test.ts'),
  join('schedule', 'embedded.test.ts'),
  'sample.test.ts',
  join('drivers', 'embedded-files.test.ts'),
  join('drivers', 'embedded-kills.test.ts'),
];

const needsSqlite = (file) => file.startsWith(`sqlite${sep}`);
const needsMariaDb = (file) => file.startsWith(`mysql${sep}`);

function testFiles(folder, wanted = () => true) {
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.test.ts') && wanted(file))
    .map((file) => join(folder, file))
    .sort();
}

function mocha(files, hooks) {
  const reporter = ['--reporter', './test/support/counting-reporter.ts'];
  return [
    'node_modules/mocha/bin/mocha.js',
    ...reporter,
    ...(hooks ? ['--require', 'tsx/cjs', '--require', hooks] : []),
    ...files,
  ];
}

const database = (wanted) => mocha(testFiles('test/database', wanted), './test/support/database-hooks.ts');

export const suites = [
  { name: 'unit', needs: [], args: () => mocha(testFiles('test/unit')) },
  { name: 'embedded', needs: [], args: () => database((file) => SERVERLESS.includes(file)) },
  {
    name: 'postgres',
    needs: [postgres, openssl],
    args: () => database((file) => !SERVERLESS.includes(file) && !needsMariaDb(file) && !needsSqlite(file)),
  },
  { name: 'sqlite', needs: [postgres, sqlite], args: () => database(needsSqlite) },
  { name: 'mariadb', needs: [postgres, mariadb, openssl], args: () => database(needsMariaDb) },
  { name: 'faults', needs: [postgres], args: () => mocha(testFiles('test/faults')) },
  { name: 'package', needs: [git], args: () => mocha(testFiles('test/package')) },
  {
    name: 'temporal',
    needs: [postgres, openssl, temporal, temporalPackages],
    args: () => mocha(testFiles('test/temporal'), './test/temporal/hooks.ts'),
  },
  {
    name: 'extension-host',
    needs: desktopVsCode() ? [] : [codeServerOrDesktop, chromium],
    offline: !desktopVsCode(),
    args: () => ['--require', 'tsx/cjs', 'test/support/editor-host-launcher.ts'],
  },
  {
    name: 'editor',
    needs: [codeServer, chromium, postgres, mariadb],
    offline: true,
    args: () => mocha(testFiles('test/editor/ui'), './test/support/editor.ts'),
  },
];
