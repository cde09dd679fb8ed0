import { historySuite } from '../load/history-suite';
import { strategySuite } from '../load/strategy-suite';
import { csvSource } from './fixture';

describe('merge strategies from CSV', () => {
  strategySuite(csvSource);
  historySuite(csvSource);
});
