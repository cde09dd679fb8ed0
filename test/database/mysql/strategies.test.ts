import { closeMariaDbSessions, mariaDbSource } from '../../support/mariadb-project';
import { historySuite } from '../load/history-suite';
import { strategySuite } from '../load/strategy-suite';

describe('merge strategies on a MariaDB source', () => {
  afterEach(closeMariaDbSessions);
  strategySuite(mariaDbSource);
  historySuite(mariaDbSource);
});
