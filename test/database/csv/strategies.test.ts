import { deletesSuite } from '../load/deletes-suite';
import { editsSuite } from '../load/edits-suite';
import { strategySuite } from '../load/strategy-suite';
import { csvSource } from './fixture';

describe('merge strategies from CSV', () => {
  strategySuite(csvSource);
  editsSuite(csvSource);
  deletesSuite(csvSource);
});
