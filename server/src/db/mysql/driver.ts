import type { Driver } from '../common/connector';
import type { MysqlEndpoint } from './endpoint';
import { runQuery } from './query';
import { MysqlSource } from './source';

export const driver: Driver<MysqlEndpoint> = {
  openSource: (endpoint, { signal }) => MysqlSource.open(endpoint, signal),
  runQuery: (endpoint, sql, take, { signal }) => runQuery(endpoint, sql, take, signal),
};
