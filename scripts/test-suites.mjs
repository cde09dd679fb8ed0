// The suites of `npm test`, and the programs that each needs.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { require as requireTypeScript } from 'tsx/cjs/api';

const { findPostgres } = requireTypeScript('../test/support/postgres-install.ts', import.meta.url);
const { findMariaDb, findMysql, MYSQL_PREFIX } = requireTypeScript(
  '../test/support/mariadb-install.ts',
  import.meta.url,
);
const { findTemporal, hasTemporalPackages } = requireTypeScript('../test/support/temporal-install.ts', import.meta.url);
const { findSeaweed } = requireTypeScript('../test/support/seaweed.ts', import.meta.url);
const { PYTHON } = requireTypeScript('../test/support/pyarrow.ts', import.meta.url);
const { findActionlint } = requireTypeScript('../test/support/actionlint-install.ts', import.meta.url);
const { findWindowsNode, hasWine } = requireTypeScript('../test/support/wine-install.ts', import.meta.url);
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
const mysql = {
  name: 'MySQL',
  found: findMysql,
  remedy:
    `Run \`micromamba create -p ${MYSQL_PREFIX} -c conda-forge mysql-server=9.6.0\`, ` +
    'or set TIDEMARK_MYSQL to where that is installed.',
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
const seaweed = {
  name: 'SeaweedFS',
  found: findSeaweed,
  remedy:
    'Run `micromamba create -p ~/.cache/tidemark/seaweedfs -c conda-forge seaweedfs=4.18`, ' +
    'or set TIDEMARK_SEAWEEDFS to where that is installed.',
};
const pyarrow = {
  name: 'pyarrow',
  found: () => spawnSync(PYTHON, ['-c', 'import pyarrow']).status === 0,
  remedy:
    'Run `micromamba create -p ~/.cache/tidemark/python -c conda-forge pyarrow=25.0.0`, ' +
    'or set TIDEMARK_PYTHON to a Python that has it.',
};
const wine = { name: 'Wine', found: hasWine, remedy: 'Install it (Debian: apt-get install wine wine64).' };
const windowsNode = {
  name: "Windows's Node",
  found: findWindowsNode,
  remedy:
    'Run `micromamba create -p ~/.cache/tidemark/windows-node --platform win-64 -c conda-forge nodejs=20.20.0`, ' +
    'or set TIDEMARK_WINDOWS_NODE to the folder of node.exe.',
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

/** The folders of test/database that need more than PostgreSQL, and so are suites of their own. */
const APART = ['mysql', 'parquet', 'released', 's3', 'sqlite'];
const under = (folder) => (file) => file.startsWith(folder + sep);

/** The files of test/database/mysql that run on MySQL too: the log's, and those where it differs most from MariaDB. */
const ON_MYSQL_TOO = /^(log.*|source|values|tls)\.test\.ts$/;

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
    parts: () => inParts(testFiles('test/editor/ui'), 10, './test/support/editor.ts'),
  },
  {
    name: 'temporal',
    needs: [postgres, openssl, temporal, temporalPackages],
    parts: () => inParts(testFiles('test/temporal'), 4, './test/temporal/hooks.ts'),
  },
  { name: 'mariadb', needs: [postgres, mariadb, openssl], parts: () => database(under('mysql'), 8) },
  {
    name: 'mysql',
    needs: [postgres, mysql, openssl],
    env: () => ({ TIDEMARK_MYSQL_BIN: findMysql() }),
    parts: () => database((file) => under('mysql')(file) && ON_MYSQL_TOO.test(basename(file)), 4),
  },
  { name: 'model', needs: [postgres, mariadb, sqlite], parts: () => inParts(testFiles('test/model'), 1) },
  { name: 'released', needs: [postgres, mariadb, sqlite, git], parts: () => database(under('released'), 8) },
  {
    name: 'windows',
    needs: [wine, windowsNode, postgres, sqlite],
    offline: true,
    parts: () => [mocha(testFiles('test/windows'), './test/support/database-hooks.ts')],
  },
  {
    name: 'faults',
    needs: [postgres, mariadb, sqlite, seaweed, temporal, temporalPackages],
    parts: () => [mocha(testFiles('test/faults'))],
  },
  { name: 'package', needs: [git], parts: () => [mocha(testFiles('test/package'))] },
  { name: 'embedded', needs: [], parts: () => database((file) => SERVERLESS.includes(file), 4) },
  {
    name: 'postgres',
    needs: [postgres, pgbouncer, openssl],
    parts: () => database((file) => !SERVERLESS.includes(file) && !APART.some((folder) => under(folder)(file)), 8),
  },
  { name: 'sqlite', needs: [postgres, sqlite], parts: () => database(under('sqlite'), 8) },
  { name: 's3', needs: [postgres, seaweed], parts: () => database(under('s3'), 8) },
  { name: 'parquet', needs: [postgres, pyarrow], parts: () => database(under('parquet'), 8) },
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
