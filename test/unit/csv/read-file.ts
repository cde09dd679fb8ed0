import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readCopyText } from '../../../server/src/db/common/copy-text';
import { driver } from '../../../server/src/db/files/driver';
import type { FileSettings, ReadRequest, RejectedRow } from '../../../server/src/db/common/source';

interface Setup {
  options?: FileSettings['options'];
  name?: string;
  withheld?: FileSettings['withheld'];
  page?: ReadRequest['page'];
  afterDescribing?(path: string): void;
}

/** Describes and reads one file, with no database. */
export async function readFile(content: string | Buffer, setup: Setup = {}) {
  const { options = {}, name = 't.csv', page, withheld } = setup;
  const path = mkdtempSync(join(tmpdir(), 'tidemark-csv-'));
  try {
    writeFileSync(join(path, name), content);
    const source = await driver.openSource({ kind: 'csv', name: 'drops', path }, {});
    const settings = {
      enabled: true,
      options,
      withheld,
      declaredTypes: () => new Map(),
      watermark: () => undefined,
      exposure: () => ({ hidden: [], undecided: [] }),
    };
    const { metadata } = await source.describe({ sets: new Map(), settings: () => new Map([['t', settings]]) });
    setup.afterDescribing?.(join(path, name));
    const object = metadata.objects[0]!;
    const rejects: RejectedRow[] = [];
    const sink = { key: [], add: (row: RejectedRow) => void rejects.push(row) };
    const request = { object, fields: object.fields, descendants: [], options, page, rejects: sink };
    const rows = await source.read({ ...request, format: 'text' }, ({ data }) => readCopyText(data));
    return { fields: object.fields.map((field) => `${field.name} ${field.type}`), rows, rejects };
  } finally {
    rmSync(path, { recursive: true });
  }
}
