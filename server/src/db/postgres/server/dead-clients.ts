/** How a server comes to let go of the locks of a client that has died without a word. */
import { resultOf, type Connection } from '../common/connection';
import type { Settings } from '../common/settings';

/** Classes of advisory locks that lock nothing: they are notes that every session can read. */
const PROMISE = 0x746d0001;
const HEARTBEAT = 0x746d0002;

/** A live client gives a sign of life four times in each time-out, so this leaves room for a busy machine. */
function silenceMs(timeoutMs: number): number {
  return 2 * timeoutMs;
}

export function deadClientSettings(timeoutMs: number): Settings {
  const seconds = (share: number): string => String(Math.min(Math.ceil((timeoutMs * share) / 1000), 7200));
  return {
    idle_session_timeout: String(silenceMs(timeoutMs)),
    idle_in_transaction_session_timeout: String(silenceMs(timeoutMs)),
    tcp_keepalives_idle: seconds(1),
    tcp_keepalives_interval: seconds(1 / 4),
    tcp_keepalives_count: '4',
  };
}

/** Makes the server notice a closed socket in mid-statement. One on Windows refuses it, and one before 14 lacks it. */
export const CHECK_CLIENT: Settings = { client_connection_check_interval: '1s' };

/**
 * PostgreSQL has no time-out for a COPY that waits for rows, or a statement of which only a part has come. So a session
 * notes how long it may be silent there with no heartbeat sent for it, and whoever it keeps waiting holds it to that.
 */
export function promiseStatement(timeoutMs: number): string {
  return `select pg_catalog.pg_advisory_lock_shared(${PROMISE}, ${silenceMs(timeoutMs)})`;
}

/** Says, for as long as `over` lives, that the client of session `pid` is alive and waiting for its source. */
export async function sendHeartbeatFor(over: Connection, pid: string): Promise<void> {
  await over.run(`select pg_catalog.pg_advisory_lock_shared(${HEARTBEAT}, $1)`, [pid]);
}

const SILENT_BLOCKERS = `
  with notes as (select pid, classid, objid from pg_catalog.pg_locks where locktype = 'advisory' and objsubid = 2)
  select a.pid, pg_catalog.concat_ws(' ', a.pid, a.query_start, c.bytes_processed) as point, promise.objid as allowed
  from pg_catalog.pg_stat_activity a
  left join pg_catalog.pg_stat_progress_copy c on c.pid = a.pid
  join notes promise on promise.pid = a.pid and promise.classid = ${PROMISE}
  where a.pid = any (pg_catalog.pg_blocking_pids($1)) and a.state = 'active' and a.wait_event = 'ClientRead'
    and not exists (select from notes where classid = ${HEARTBEAT} and objid = a.pid::pg_catalog.oid)`;

/** The sessions that keep one waiting while their own statement waits for its client. */
export class SilentBlockers {
  private since = new Map<string, number>();

  async endOverdue(over: Connection, waiter: string): Promise<void> {
    const { rows } = resultOf<{ pid: string; point: string; allowed: string }>(
      await over.run(SILENT_BLOCKERS, [waiter]),
    );
    const now = performance.now();
    this.since = new Map(rows.map(({ point }) => [point, this.since.get(point) ?? now]));
    for (const { pid, point, allowed } of rows) {
      if (now - (this.since.get(point) ?? now) < Number(allowed)) continue;
      await over.run('select pg_catalog.pg_terminate_backend($1)', [pid]);
    }
  }
}
