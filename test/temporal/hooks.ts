import { stopSharedTemporal } from './server';

export const mochaHooks = { afterAll: stopSharedTemporal };
