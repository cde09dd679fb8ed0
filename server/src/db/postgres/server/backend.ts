/** What the server knows of one session, asked over another. */
import type { Verdict } from '../../common/peer-watch';
import { onlyRow, type Connection } from '../common/connection';

/** A pooler makes up the process id that it gives at login, and a server gives one out again. */
export interface Backend {
  pid: string;
  /** When the server started, and a moment at which the session had that id, as seconds since 1970. */
  server: string;
  seen: string;
}

const SERVER = `pg_catalog.date_part('epoch', pg_catalog.pg_postmaster_start_time())`;

export const OWN_BACKEND = `select pg_catalog.pg_backend_pid() as pid, ${SERVER} as server,
  pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()) as seen`;

const ACTIVITY = `pg_catalog.pg_stat_get_activity($1)
  where ${SERVER} = $2 and (pg_catalog.date_part('epoch', backend_start) <= $3) is not false`;

export async function examine(over: Connection, backend: Backend): Promise<{ verdict: Verdict; blocked: boolean }> {
  const { wait, elsewhere } = onlyRow<{ wait: string | null; elsewhere: string }>(
    await over.run(
      `select (select coalesce(wait_event_type, '') from ${ACTIVITY}) as wait,
         ${SERVER} <> $2 and ${SERVER} < $3 as elsewhere`,
      [backend.pid, backend.server, backend.seen],
    ),
  );
  // A balancer may lead to another server, which knows nothing of the session.
  const stuck = wait === 'Client' || (wait === null && elsewhere !== 't');
  return { verdict: stuck ? 'stuck' : 'working', blocked: wait === 'Lock' };
}

export async function terminate(over: Connection, { pid, server, seen }: Backend): Promise<void> {
  await over.run(`select pg_catalog.pg_terminate_backend(pid) from ${ACTIVITY}`, [pid, server, seen]);
}
