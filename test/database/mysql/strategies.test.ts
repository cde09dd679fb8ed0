import { closeMariaDbSessions, mariaDbSource } from '../../support/mariadb-project';
import { deletesSuite } from '../load/deletes-suite';
import { editsSuite } from '../load/edits-suite';
import { strategySuite } from '../load/strategy-suite';

describe('merge strategies on a MariaDB source', () => {
  afterEach(closeMariaDbSessions);
  strategySuite(mariaDbSource);
  editsSuite(mariaDbSource);
  deletesSuite(mariaDbSource);
});
