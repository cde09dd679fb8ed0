import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../test/support/postgres';
import type { Bench, Measurement } from './scenario';

export function writeCatalog(folder: string, text: string): void {
  writeFileSync(join(folder, 'bench.catalog.yaml'), text);
}

/** A catalog that loads `app`, at SOURCE_URL, into TARGET_URL. `entry` is its one line under `objects`. */
export function loadCatalog(entry: string): string {
  return `connections:
  app: \${SOURCE_URL}
  lake: \${TARGET_URL}
target: lake
sources:
  app:
    objects:
      ${entry}
`;
}

/** Measures a load into a new database, and has `verify` check it before that is dropped. */
export async function intoEmptyTarget(
  { server }: Bench,
  load: (target: Database) => Promise<Measurement>,
  verify: (target: Database) => Promise<void>,
): Promise<Measurement> {
  const target = await server.createDatabase();
  // Neither side should pay for writing out what the other left behind.
  await server.admin.query('checkpoint');
  const measurement = await load(target);
  await verify(target);
  await server.dropDatabase(target);
  return measurement;
}
