// npx tsx test/database/released/rebuild.ts
// Writes embedded.tar.br anew with the released commit. The installed PGlite must be the one that it was released with.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pack } from './archive';
import { buildRelease, tidemarkIn, withEmbeddedDatabases } from './release';
import { SHOP, useRelease } from './scenario';

async function rebuild(home: string): Promise<void> {
  const folder = mkdtempSync(join(home, 'catalog-'));
  const release = tidemarkIn(folder, buildRelease('cli', 'embedded-worker'), { HOME: home });
  writeFileSync(join(folder, 'main.catalog.yaml'), 'connections: { shop: "embedded:shop" }\ntarget: shop\n');
  const { rows } = await release('query', `${SHOP}; select version()`);
  assert.match(rows[0]?.[0] ?? '', /PGlite 0\.6\./, 'Install PGlite 0.6, which the release had.');
  await useRelease(withEmbeddedDatabases(folder, release), { shop: 'embedded:shop', lake: 'embedded:lake' });
  pack(folder);
}

const home = mkdtempSync(join(tmpdir(), 'tidemark-rebuild-'));
void rebuild(home).finally(() => rmSync(home, { recursive: true, force: true }));
