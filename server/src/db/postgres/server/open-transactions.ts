import type { ObjectMetadata } from '../../common/metadata';
import type { Value } from '../../common/session';
import type { BlindSpot, SourceClock } from '../../common/source';
import { baseTableFacts, baseTablesQuery } from '../common/base-tables';
import { onlyRow, type Connection } from '../common/connection';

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

const BLIND_SPOTS: Record<string, BlindSpot> = {
  replica: { cause: 'the source is a replica', remedy: 'read from the primary' },
  prepared: { cause: 'the source has prepared transactions' },
  hidden: { cause: 'the login cannot see other sessions', remedy: 'grant it the role pg_read_all_stats' },
  untracked: { cause: 'the source has track_activities off', remedy: 'turn that on' },
};

/** Call it before the snapshot: a transaction that commits in between would be in neither. */
export async function openTransactions(
  connection: Connection,
  object: ObjectMetadata,
): Promise<Omit<SourceClock, 'now'>> {
  const answer = await connection.runAll(
    `select * from (${OPEN_TRANSACTIONS}) as activity, (${baseTablesQuery(object)}) as tables`,
  );
  const row = onlyRow<Record<string, Value> & { oldest: string }>(answer);
  const facts = baseTableFacts(row);
  const blindSpot = facts.blindSpot ?? Object.entries(BLIND_SPOTS).find(([name]) => row[name] === 't')?.[1];
  return { ...facts, oldestOpen: row.oldest, blindSpot };
}
