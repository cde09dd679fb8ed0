// Loads the sample in a temporary folder, changes its source, loads again, merges, and fills a sandbox.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const cli = join(import.meta.dirname, '..', 'dist', 'cli.js');

const steps = [
  ['Create the sample: a catalog, and a shop database to load from.', ['init', '--sample']],
  ['Check the catalog against the metadata. This connects to nothing.', ['check']],
  ['The first load copies everything into an embedded target.', ['load']],
  ["The courier's feed is change records. A merge makes one row per parcel of them.", ['merge']],
  [
    'A morning at the shop: a new customer, a new order, a cancellation, a new price, some log lines.',
    ['query', '--connection', 'shop', '--file', 'changes.sql'],
  ],
  ['The second load writes only what changed. Objects that load incrementally read little else.', ['load']],
  [
    'These are the orders that it wrote.',
    [
      'query',
      'select id, status, total, _loaded_at from shop.orders ' +
        'where _loaded_at = (select max(_loaded_at) from shop.orders) order by id',
    ],
  ],
  [
    'Products are loaded as a history, so the pack that changed has two versions.',
    ['query', 'select id, grams, _valid_from, _valid_to from shop.products where id = 1 order by _valid_from'],
  ],
  [
    'Four more records came from the courier. The view shows their effect before they are merged.',
    [
      'query',
      'select order_id, status, depot from shop.parcel_changes_view where order_id between 971 and 974 order by 1',
    ],
  ],
  ['The second merge reads only those four.', ['merge']],
  [
    'A sandbox for support: one customer, and the rows that belong to them or that those need.',
    ['populate', 'support', '--param', 'customer=12'],
  ],
  ['Their name and address are masked.', ['query', 'select id, name, email from support.customers']],
  ['A batch loads, merges and populates in one go, on demand or on its schedule.', ['batch', 'run', 'nightly']],
  ['The target keeps a record of every run.', ['runs']],
];

/** Answers with whether every step succeeded. */
function play(folder) {
  return steps.every(([story, args]) => {
    console.log(`\n# ${story}\n$ tidemark ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`);
    return (
      spawnSync(process.execPath, [...process.execArgv, cli, ...args], { cwd: folder, stdio: 'inherit' }).status === 0
    );
  });
}

// Ctrl-C also reaches the running step, which then fails. Outliving it lets us remove the folder.
process.on('SIGINT', () => undefined);

const folder = mkdtempSync(join(tmpdir(), 'tidemark-demo-'));
try {
  if (play(folder)) console.log('\nFor a copy to keep: npx tidemark init my-shop --sample');
  else process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
