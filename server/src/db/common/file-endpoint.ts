import { resolve } from 'node:path';
import { Failure } from '../../protocol/failure';
import type { Connector, Endpoint } from './connector';

export interface FileEndpoint extends Endpoint {
  /** The database's file, or the folder of CSV files, absolute. */
  path: string;
}

/** The parts of a connector whose connections are a prefix and a path. */
export const BY_PATH: Pick<Connector<FileEndpoint>, 'check' | 'resolve' | 'address'> = {
  check: writtenPath,
  // A catalog written on Windows is also run elsewhere.
  resolve: ({ text, folder }) => ({ path: resolve(folder, writtenPath(text).replaceAll('\\', '/')) }),
  address: ({ kind, path }) => `${kind}:${path}`,
};

/** The path in `sqlite:PATH` or `csv:PATH`. It is not a URL, so nothing in it is escaped. */
export function writtenPath(text: string): string {
  // `sqlite:///C:/data` and `sqlite://data` are what other tools have people write.
  const path = text
    .slice(text.indexOf(':') + 1)
    .trim()
    .replace(/^\/\/(?:\/(?=[a-z]:))?/i, '');
  if (path !== '') return path;
  throw new Failure('The path is missing. Write it after the colon, as in sqlite:data/shop.db or csv:data.');
}
