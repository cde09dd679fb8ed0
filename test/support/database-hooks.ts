import { removeSharedPostgres } from './postgres';
import { removeProjects } from './project';

/** Mocha's root hooks. They cost nothing in a run that uses no database. */
export const mochaHooks = { afterEach: removeProjects, afterAll: removeSharedPostgres };
