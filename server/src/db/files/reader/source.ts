import type { ObjectMetadata, SourceKind } from '../../common/metadata';
import { objectKey, type LiveObject, type Source } from '../../common/source';
import type { FileFormat } from '../formats/format';
import type { Storage } from '../storage/storage';
import { describeGroup, type Described } from './describe';
import { fieldWithin } from './fields';
import { findGroups } from './groups';
import { startReading } from './read';

/** Shared by all sources, since a parallel job reads what another one described. */
const described = new WeakMap<ObjectMetadata, Described>();

export function fileSource(kind: SourceKind, storage: Storage, formats: FileFormat[], signal?: AbortSignal): Source {
  return {
    identity: () => Promise.resolve(storage.identity),
    async describe(catalog) {
      const groups = await findGroups(storage, formats, catalog, signal);
      const settings = catalog?.settings(groups.map(({ object }) => object));
      const live = new Map<ObjectMetadata, LiveObject>();
      for (const group of groups) {
        const object = await describeGroup(group, settings?.get(objectKey(group.object)), storage.identity, signal);
        if (!object) continue;
        described.set(object.metadata, object);
        live.set(object.metadata, {
          unreadable: object.problem,
          failure: object.failure,
          fieldWithin: (field, stored) => fieldWithin(object.members, field, stored),
        });
      }
      return { metadata: { kind, objects: [...live.keys()] }, live, timezone: 'UTC' };
    },
    async read(request, consume) {
      const object = described.get(request.object);
      if (!object) throw new Error(`"${request.object.name}" was read without being described.`);
      return consume(await startReading(object, request));
    },
    close: () => Promise.resolve(storage.close()),
  };
}
