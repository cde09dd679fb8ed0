import { deletesSuite } from '../load/deletes-suite';
import { editsSuite } from '../load/edits-suite';
import { strategySuite } from '../load/strategy-suite';
import { sqliteSource } from './fixture';

describe('merge strategies on a SQLite source', () => {
  strategySuite(sqliteSource);
  editsSuite(sqliteSource);
  deletesSuite(sqliteSource);
});
