import { postgresSource } from '../../support/source-fixture';
import { historySuite } from './history-suite';
import { strategySuite } from './strategy-suite';

describe('merge strategies on a PostgreSQL source', () => {
  strategySuite(postgresSource);
  historySuite(postgresSource);
});
