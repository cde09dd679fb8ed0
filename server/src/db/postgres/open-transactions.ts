import { onlyRow, type Connection } from '../pgsql/connection';
import type { SourceClock } from '../source';

// A session that the login may not see has NULL for its type and its start. Those left out by type write no rows.
const OPEN_TRANSACTIONS = `
  select least(pg_catalog.statement_timestamp(), pg_catalog.min(xact_start)) as oldest,
    pg_catalog.pg_is_in_recovery() as replica,
    exists (select from pg_catalog.pg_prepared_xacts where database = pg_catalog.current_database()) as prepared,
    not pg_catalog.pg_has_role('pg_read_all_stats', 'usage') as hidden,
    not pg_catalog.current_setting('track_activities')::boolean or pg_catalog.bool_or(state = 'disabled') as untracked
  from pg_catalog.pg_stat_activity
  where datname = pg_catalog.current_database() and pid <> pg_catalog.pg_backend_pid()
    and backend_type not in ('autovacuum worker', 'walsender', 'parallel worker')`;

const BLIND_SPOTS = {
  replica: 'the source is a replica',
  prepared: 'the source has prepared transactions',
  hidden: 'the login cannot see other sessions (it lacks the role pg_read_all_stats)',
  untracked: 'the source has track_activities off',
};

/** Call it outside a transaction and before the snapshot: one that commits in between would be in neither. */
export async function openTransactions(connection: Connection): Promise<Omit<SourceClock, 'now'>> {
  const answer = await connection.runAll(OPEN_TRANSACTIONS);
  const row = onlyRow<Record<string, string | null> & { oldest: string }>(answer);
  const blindSpot = Object.entries(BLIND_SPOTS).find(([name]) => row[name] === 't')?.[1];
  return { oldestOpen: row.oldest, ...(blindSpot && { blindSpot }) };
}
