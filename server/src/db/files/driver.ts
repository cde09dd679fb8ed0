import { Failure } from '../../protocol/failure';
import type { Driver } from '../common/connector';
import type { FileEndpoint } from '../common/file-endpoint';
import type { ObjectMetadata } from '../common/metadata';
import type { LiveObject, Source } from '../common/source';
import { describeFiles, fieldWithin, type Described } from './csv/describe';
import { listFiles } from './csv/files';
import { folderIdentity } from './csv/identity';
import { startReading } from './csv/read';

/** Shared by all sources, since a parallel job reads what another one described. */
const described = new WeakMap<ObjectMetadata, Described>();

function csvSource(endpoint: FileEndpoint, signal?: AbortSignal): Source {
  return {
    identity: () => Promise.resolve(folderIdentity(endpoint.path)),
    async describe(catalog) {
      const objects = await describeFiles(await listFiles(endpoint), catalog, signal);
      const live = new Map<ObjectMetadata, LiveObject>();
      for (const object of objects) {
        described.set(object.metadata, object);
        live.set(object.metadata, {
          unreadable: object.problem,
          failure: object.failure,
          fieldWithin: (field, stored) => fieldWithin(object, field, stored),
        });
      }
      return { metadata: { kind: 'csv', objects: [...live.keys()] }, live, timezone: 'UTC' };
    },
    async read(request, consume) {
      const object = described.get(request.object);
      if (!object) throw new Error(`"${request.object.name}" was read without being described.`);
      return consume(startReading(object, request, signal));
    },
    close: () => Promise.resolve(),
  };
}

export const driver: Driver<FileEndpoint> = {
  openSource: (endpoint, { signal }) => Promise.resolve(csvSource(endpoint, signal)),
  runQuery: ({ name }) =>
    Promise.reject(
      new Failure(
        `Connection "${name}" is a folder of CSV files, which has no SQL. Load the files, then query the target.`,
      ),
    ),
};
