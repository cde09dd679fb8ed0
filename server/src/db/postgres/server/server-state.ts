import type { ServerState } from '../../common/session';
import { onlyRow, type Connection } from '../common/connection';
import type { Address } from './addresses';

const SERVER_STATE = `select pg_catalog.pg_postmaster_start_time() as started, pg_catalog.concat(oid, ' ', datname) as database,
    pg_catalog.current_setting('port') as port, (pg_catalog.pg_stat_get_archiver()).stats_reset as statistics,
    pg_catalog.pg_snapshot_xmax(pg_catalog.pg_current_snapshot()) as next, pg_catalog.pg_is_in_recovery() as standby,
    pg_catalog.has_function_privilege('pg_catalog.pg_control_system()', 'execute') as cluster
  from pg_catalog.pg_database where datname = pg_catalog.current_database()`;

type Row = Record<'started' | 'database' | 'port' | 'statistics' | 'next' | 'standby' | 'cluster', string>;

/** `first` is a statement to send in the same round trip. */
export async function serverState(connection: Connection, { host, port }: Address, first = ''): Promise<ServerState> {
  const row = onlyRow<Row>(await connection.runAll(`${first}; ${SERVER_STATE}`));
  return {
    started: row.started,
    database: row.database,
    address: `${host}:${port}/${row.port}`,
    statisticsSince: row.statistics,
    nextTransaction: row.next,
    isStandby: row.standby === 't',
    showsCluster: row.cluster === 't',
  };
}
