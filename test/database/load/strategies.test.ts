import { postgresSource } from '../../support/source-fixture';
import { deletesSuite } from './deletes-suite';
import { editsSuite } from './edits-suite';
import { strategySuite } from './strategy-suite';

describe('merge strategies on a PostgreSQL source', () => {
  strategySuite(postgresSource);
  editsSuite(postgresSource);
  deletesSuite(postgresSource);
});
