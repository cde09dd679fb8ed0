import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unpack } from './archive';
import { CURRENT_CLI, tidemarkIn, withEmbeddedDatabases } from './release';
import { upgradeSuite } from './upgrade-suite';

describe('embedded databases that the release wrote', () => {
  let folder = '';
  after(() => rmSync(folder, { recursive: true, force: true }));

  upgradeSuite(
    async () => {
      folder = mkdtempSync(join(tmpdir(), 'tidemark-released-'));
      unpack(folder);
      return withEmbeddedDatabases(folder, tidemarkIn(folder, CURRENT_CLI));
    },
    // The files are in another folder than the release read them from, so those are read again.
    { orders: 1, tickets: 1, events: 1 },
  );
});
