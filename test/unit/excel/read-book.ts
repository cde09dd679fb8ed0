import { readCopyText } from '../../../server/src/db/common/copy-text';
import { objectKey, type FileSettings, type ReadRequest, type RejectedRow } from '../../../server/src/db/common/source';
import { storageDriver } from '../../../server/src/db/files/driver';
import type { StoredFile } from '../../../server/src/db/files/storage/storage';

/** Describes a workbook that is kept in memory, and reads its first sheet or the one named. */
export async function readBook(
  bytes: Buffer,
  sheet?: string,
  options: FileSettings['options'] = {},
  page?: ReadRequest['page'],
) {
  const file: StoredFile = {
    name: 'book.xlsx',
    size: bytes.length,
    stamp: '',
    async *read(range) {
      yield bytes.subarray(range?.start, range?.end);
    },
    refuseChanged: async () => undefined,
  };
  const driver = storageDriver(() => ({ identity: 'memory', list: async () => [file], close: () => undefined }));
  const source = await driver.openSource({ kind: 'files', name: 'drops' }, {});
  const settings: FileSettings = {
    enabled: true,
    options,
    declaredTypes: () => new Map(),
    watermark: () => undefined,
    exposure: () => ({ hidden: [], undecided: [] }),
  };
  const { metadata } = await source.describe({
    sets: new Map(),
    settings: (objects) => new Map(objects.map((it) => [objectKey(it), settings])),
  });
  const object = metadata.objects.find(({ name }) => name === (sheet ?? name))!;
  const rejects: RejectedRow[] = [];
  const sink = { key: [], add: (row: RejectedRow) => void rejects.push(row) };
  const request = { object, fields: object.fields, descendants: [], options, rejects: sink, format: 'text' as const };
  return source.read({ ...request, page }, async ({ data, warnings }) => ({
    objects: metadata.objects.map(({ schema, name }) => `${schema}.${name}`),
    fields: object.fields.map(({ name, type }) => `${name} ${type}`).join(', '),
    rows: await readCopyText(data),
    rejects: rejects.map(({ position, reason }) => `${position}: ${reason}`),
    warnings,
  }));
}
