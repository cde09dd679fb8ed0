import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Change } from '../history';
import { stampNow, type Site, type Source } from './place';

const COLUMNS =
  'id integer not null, ref integer, kind text, note text, amount text, step integer, stamp text not null';

function sqlOf({ table, removed, added }: Change): string {
  const literal = (value: string | null) => (value === null ? 'null' : `'${value.replaceAll("'", "''")}'`);
  const rows = added.map(
    (row) =>
      `(${Object.values({ ...row, stamp: `${row.stamp}:00` })
        .map(literal)
        .join()})`,
  );
  return `delete from ${table} where id in (${removed.map(({ id }) => id).join()}); insert into ${table} values ${rows.join()};`;
}

/** A database in WAL mode, which its writer keeps open. */
export async function sqlite({ folder, history }: Site): Promise<Source> {
  const writer = spawn('sqlite3', ['-bail', join(folder, 'shop.db')], { stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(writer, 'close');
  async function run(sql: string): Promise<void> {
    writer.stdin.write(`${sql}\nselect 'done';\n`);
    const [answer] = (await Promise.race([once(writer.stdout, 'data'), closed])) as unknown[];
    if (!Buffer.isBuffer(answer)) throw new Error('sqlite3 has ended.');
  }
  const tables = history.tables.map(
    (it) => `create table ${it.name} (${[COLUMNS, it.constraints ?? []].flat().join()});`,
  );
  // Frequent checkpoints, so that some fall while the file is being copied.
  const settings = 'pragma journal_mode = wal; pragma synchronous = off; pragma wal_autocheckpoint = 30;';
  await run(`.output /dev/null\n${settings}\n.output\n${tables.join('')}`);
  return {
    url: 'sqlite:shop.db',
    begin: () =>
      Promise.resolve({ stamp: stampNow(), commit: (changes) => run(`begin; ${changes.map(sqlOf).join('')} commit;`) }),
    async remove() {
      writer.stdin.end();
      await closed;
    },
  };
}
