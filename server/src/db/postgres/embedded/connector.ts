import { basename, resolve } from 'node:path';
import { foldPath } from '../../../common/fold-path';
import { Failure } from '../../../protocol/failure';
import type { Connector } from '../../common/connector';
import { HIDDEN } from '../../common/server-url';
import type { EmbeddedEndpoint } from './endpoint';

export const embedded: Connector<EmbeddedEndpoint> = {
  kind: 'embedded',
  prefixes: ['embedded:'],
  example: 'embedded:NAME',
  dialect: 'postgres',
  capabilities: {
    writable: true,
    singleSession: true,
    infersTypes: false,
    binaryRows: false,
    tracksWrites: false,
    runsQueries: true,
  },
  check: embeddedName,
  resolve: ({ text, folder }) => ({ directory: resolve(folder, '.tidemark', embeddedName(text)) }),
  address: ({ directory }) => `embedded:${basename(directory)}`,
  place: ({ directory }) => foldPath(directory),
  folder: ({ directory }) => directory,
  driver: async () => (await import('./driver.js')).driver,
};

/** The name in `embedded:NAME`. It becomes one folder's name, on any system. */
function embeddedName(text: string): string {
  const name = text.slice(text.indexOf(':') + 1);
  if (/^[\p{L}\p{N}_](?:[\p{L}\p{N}_.-]*[\p{L}\p{N}_-])?$/u.test(name.replaceAll(HIDDEN, '_'))) return name;
  throw new Failure('An embedded database needs a name of letters, digits, "_" and "-", as in embedded:scratch.');
}
