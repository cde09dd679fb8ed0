import type { Connector, Endpoint } from '../../../../server/src/db/common/connector';
import { Failure } from '../../../../server/src/protocol/failure';

export interface ToyEndpoint extends Endpoint {
  count: number;
}

/** `squares:3` has one table, with the numbers from 1 to 3 and their squares. */
export const squares: Connector<ToyEndpoint> = {
  kind: 'squares',
  prefixes: ['squares:'],
  example: 'squares:COUNT',
  dialect: 'postgres',
  capabilities: { writable: false, singleSession: false, infersTypes: false, binaryRows: false, tracksWrites: false },
  check(text) {
    if (!/^squares:\d+$/.test(text)) throw new Failure('Write a whole number after the colon.');
  },
  resolve: ({ text }) => ({ count: Number(text.split(':')[1]) }),
  address: ({ count }) => `squares:${count}`,
  driver: async () => (await import('./driver.js')).driver,
};
