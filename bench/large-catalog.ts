import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ObjectMetadata } from '../server/src/db/common/metadata';
import { writeMetadata } from '../server/src/folder/metadata-store';

const HEAD = ['connections:', '  app: ${SOURCE_URL}', 'sources:', '  app:', '    objects:'];
const FIELDS = 30;

export interface LargeCatalog {
  folder: string;
  uri: string;
  text: string;
  /** The line of a `mergeStrategy` in the middle of the file, from 0. */
  line: number;
}

/** Writes a valid catalog of five lines an object, and its metadata. */
export async function writeLargeCatalog(parent: string, count: number): Promise<LargeCatalog> {
  const folder = join(parent, String(count));
  const objects = Array.from({ length: count }, (_, index) => tableOf(index));
  const entries = objects.flatMap(({ name }, index) => [
    `      public.${name}:`,
    '        mergeStrategy: incremental',
    '        watermark: field_1',
    '        candidateKey: [field_0]',
    `        where: field_2 > ${index}`,
  ]);
  const text = [...HEAD, ...entries, ''].join('\n');
  const path = join(folder, 'main.catalog.yaml');
  mkdirSync(folder);
  writeFileSync(path, text);
  await writeMetadata(folder, 'app', { kind: 'postgres', objects });
  return { folder, uri: pathToFileURL(path).href, text, line: HEAD.length + 5 * Math.floor(count / 2) + 1 };
}

function tableOf(index: number): ObjectMetadata {
  const field = { type: 'bigint', targetType: 'bigint', nullable: false };
  const fields = Array.from({ length: FIELDS }, (_, n) => ({ name: `field_${n}`, ...field }));
  return { schema: 'public', name: `table_${index}`, kind: 'table', primaryKey: ['field_0'], fields };
}
