// The suites of `npm test`, and the programs that each needs.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { require as requireTypeScript } from 'tsx/cjs/api';

const { findPostgres } = requireTypeScript('../test/support/postgres-install.ts', import.meta.url);
const { findMariaDb } = requireTypeScript('../test/support/mariadb-install.ts', import.meta.url);
const { findTemporal, hasTemporalPackages } = requireTypeScript('../test/support/temporal-install.ts', import.meta.url);
const { findActionlint } = requireTypeScript('../test/support/actionlint-install.ts', import.meta.url);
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
const pgbouncer = {
  name: 'PgBouncer',
  found: () => ['pgbouncer', '/usr/sbin/pgbouncer'].some((program) => spawnSync(program, ['-V']).status === 0),
  remedy: 'Install it (Debian: apt-get install pgbouncer).',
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
const actionlint = {
  name: 'actionlint',
  found: findActionlint,
  remedy:
    'Run `micromamba create -p ~/.cache/tidemark/actionlint -c conda-forge actionlint=1.7.12`, ' +
    'or set TIDEMARK_ACTIONLINT to where that is installed.',
};
const chromium = {
  name: 'Chromium',
  found: findChromium,
  remedy: 'Install it (Debian: apt-get install chromium-headless-shell), or set TIDEMARK_CHROMIUM to its program.',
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
  join('drivers', 'embedded-durability.test.ts'),
];

const needsSqlite = (file) => file.startsWith(`sqlite${sep}`);
const isUpgrade = (file) => file.startsWith(`released${sep}`);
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
    // The tests' embedded databases are too small to gain from optimised WebAssembly, which doubles their time.
    '--liftoff-only',
    'node_modules/mocha/bin/mocha.js',
    ...reporter,
    ...(hooks ? ['--require', 'tsx/cjs', '--require', hooks] : []),
    ...files,
  ];
}

/** Deals the files out to mocha processes of about `size` files, which can run side by side. */
function inParts(files, size, hooks) {
  const count = Math.ceil(files.length / size);
  return Array.from({ length: count }, (_, part) =>
    mocha(
      files.filter((_, index) => index % count === part),
      hooks,
    ),
  );
}

const database = (wanted, size) =>
  inParts(testFiles('test/database', wanted), size, './test/support/database-hooks.ts');

/** Those with the longest parts come first, so that none is left to run alone at the end. */
export const suites = [
  {
    name: 'editor',
    needs: [codeServer, chromium, postgres, mariadb],
    offline: true,
    parts: () => [mocha(testFiles('test/editor/ui'), './test/support/editor.ts')],
  },
  {
    name: 'temporal',
    needs: [postgres, openssl, temporal, temporalPackages],
    parts: () => inParts(testFiles('test/temporal'), 4, './test/temporal/hooks.ts'),
  },
  { name: 'mariadb', needs: [postgres, mariadb, openssl], parts: () => database(needsMariaDb, 8) },
  { name: 'model', needs: [postgres, mariadb, sqlite], parts: () => inParts(testFiles('test/model'), 1) },
  { name: 'released', needs: [postgres, mariadb, sqlite, git], parts: () => database(isUpgrade, 8) },
  { name: 'faults', needs: [postgres], parts: () => [mocha(testFiles('test/faults'))] },
  { name: 'package', needs: [git], parts: () => [mocha(testFiles('test/package'))] },
  { name: 'embedded', needs: [], parts: () => database((file) => SERVERLESS.includes(file), 4) },
  {
    name: 'postgres',
    needs: [postgres, pgbouncer, openssl],
    parts: () =>
      database(
        (file) => !SERVERLESS.includes(file) && ![needsMariaDb, needsSqlite, isUpgrade].some((is) => is(file)),
        8,
      ),
  },
  { name: 'sqlite', needs: [postgres, sqlite], parts: () => database(needsSqlite, 8) },
  {
    name: 'recipes',
    needs: [postgres, actionlint],
    parts: () => [mocha(testFiles('test/recipes'), './test/support/database-hooks.ts')],
  },
  {
    name: 'extension-host',
    needs: desktopVsCode() ? [] : [codeServerOrDesktop, chromium],
    offline: !desktopVsCode(),
    parts: () => [['--require', 'tsx/cjs', 'test/support/editor-host-launcher.ts']],
  },
  { name: 'unit', needs: [], parts: () => inParts(testFiles('test/unit'), 30) },
];
