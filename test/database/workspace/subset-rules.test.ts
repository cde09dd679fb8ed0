import { createProject } from '../../support/project';
import { subsetSuite } from './subset-suite';

describe('a subset of PostgreSQL', () => {
  subsetSuite(createProject, { count: Number(process.env.TIDEMARK_SUBSET_SCHEMAS ?? 16) });
  subsetSuite(createProject, { seed: 2, count: 5, readFrom: 'target' });
});
