import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Texts by their path in a folder. */
export type Files = Record<string, string>;

export function writeFiles(folder: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

export function readText(folder: string, path: string): string {
  return readFileSync(join(folder, path), 'utf8');
}

/** A catalog that loads `public.orders` from the source `shop` through a filter. */
export function catalogWith(where: string, connection = 'embedded:shop'): string {
  return `connections:\n  shop: ${connection}\nsources:\n  shop:\n    objects:\n      public.orders:\n        where: ${where}\n`;
}

/** The metadata file of a source with one table, which has the key `id` and these text fields. */
export function metadataWith(fields: string[], table = 'orders'): string {
  const field = (name: string, type: string) => ({ name, type, targetType: type, nullable: name !== 'id' });
  const all = [field('id', 'integer'), ...fields.map((name) => field(name, 'text'))];
  const object = { schema: 'public', name: table, kind: 'table', primaryKey: ['id'], fields: all };
  return JSON.stringify({ version: 1, kind: 'embedded', objects: [object] });
}
