import { historySuite } from '../load/history-suite';
import { strategySuite } from '../load/strategy-suite';
import { sqliteSource } from './fixture';

describe('merge strategies on a SQLite source', () => {
  strategySuite(sqliteSource);
  historySuite(sqliteSource);
});
