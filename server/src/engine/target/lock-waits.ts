/** Tells whom a session waits for. One that waits cannot be asked, so a second session looks. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint } from '../../db/common/connector';
import type { Session } from '../../db/common/session';
import { openSession } from '../../db/connect';
import { capabilitiesOf } from '../../db/registry';

const LOOK_EVERY_MS = 1000;

/** A statement's text is left out, as it can hold a secret. A prepared transaction has the process id 0. */
const BLOCKERS = `
  select (select relation::regclass::text from pg_locks where pid = $1 and relation is not null
      and (not granted or locktype = 'tuple') limit 1) as relation,
    string_agg(case when b.pid = 0 then 'a prepared transaction' else
      format('process %s (%s)', b.pid, concat_ws(', ', 'login ' || a.usename, nullif(a.application_name, ''), a.state))
      end, ' and ' order by b.pid) as holders
  from (select distinct unnest(pg_blocking_pids($1)) as pid) as b left join pg_stat_activity a using (pid)`;

/**
 * Runs `work`, inside a transaction of `session`. Each second that it waits for a lock, `onWait` gets a phrase such as
 * "process 7 (login app), for a lock on qa.orders".
 */
export async function watchingLockWaits<T>(
  endpoint: Endpoint,
  session: Session,
  onWait: (whom: string) => void,
  work: () => Promise<T>,
): Promise<T> {
  if (capabilitiesOf(endpoint).singleSession) return work();
  const { rows } = await session.query('select pg_backend_pid() as pid');
  const done = new AbortController();
  // The work does not depend on it, and a login may be allowed no further connection.
  const watching = watch(endpoint, rows[0]?.pid ?? null, onWait, done.signal).catch(() => undefined);
  try {
    return await work();
  } finally {
    done.abort();
    await watching;
  }
}

async function watch(
  endpoint: Endpoint,
  pid: string | null,
  onWait: (whom: string) => void,
  signal: AbortSignal,
): Promise<void> {
  await sleep(LOOK_EVERY_MS, undefined, { signal });
  const watcher = await openSession(endpoint, { signal });
  try {
    for (;;) {
      const { relation, holders } = (await watcher.query(BLOCKERS, [pid])).rows[0] ?? {};
      if (holders) onWait(relation ? `${holders}, for a lock on ${relation}` : holders);
      await sleep(LOOK_EVERY_MS, undefined, { signal });
    }
  } finally {
    await watcher.close();
  }
}
