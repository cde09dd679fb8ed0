import { Failure } from '../../protocol/failure';
import type { Driver, Endpoint, OpenOptions } from '../common/connector';
import type { FileEndpoint } from '../common/file-endpoint';
import type { FileFormat } from './formats/format';
import * as known from './known-formats';
import { fileSource } from './reader/source';
import { folderStorage } from './storage/folder';
import type { Storage } from './storage/storage';

/** The whole driver of a connector for files, wherever they are kept. */
export function storageDriver<E extends Endpoint>(
  open: (endpoint: E, options: OpenOptions) => Storage | Promise<Storage>,
  formats: FileFormat[] = Object.values(known),
): Driver<E> {
  return {
    openSource: async (endpoint, options) =>
      fileSource(endpoint.kind, await open(endpoint, options), formats, options.signal),
    runQuery: ({ name }) =>
      Promise.reject(
        new Failure(
          `Connection "${name}" is a folder of files, which has no SQL. Load the files, then query the target.`,
        ),
      ),
  };
}

const openFolder = (endpoint: FileEndpoint, { signal }: OpenOptions): Storage => folderStorage(endpoint, signal);

export const driver = storageDriver(openFolder);

export const csvDriver = storageDriver(openFolder, [known.csv]);
