// Windows's rules, as far as another system can apply them: its paths, and the errors that it gives.
import assert from 'node:assert/strict';
import { posix, win32 } from 'node:path';
import { writtenPath } from '../../server/src/db/common/file-endpoint';
import { folderIdentity } from '../../server/src/db/files/storage/identity';
import { renameOver } from '../../server/src/folder/rename-over';
import { pathOf, stepsTo } from '../../server/src/lsp/paths';
import { loadFilterParser } from '../../server/src/sql/parse-filter';
import { check } from '../support/marked-catalog';

describe('on Windows', () => {
  it("a CSV folder is the same from the editor's `c:` and a terminal's `C:`", () => {
    const identity = (catalog: string) => folderIdentity(win32.resolve(catalog, 'data/drops'), win32);
    assert.equal(identity('c:\\Users\\Zoë\\lake'), identity('C:\\users\\ZOË\\lake'));
    assert.notEqual(identity('c:\\lake'), identity('d:\\lake'));
    assert.equal(folderIdentity('/srv/Drops', posix), 'csv:/srv/Drops');
  });

  it('a path is inside a folder whatever its case, and never on another drive or share', () => {
    const steps = (folder: string, path: string) => stepsTo(folder, path, win32);
    assert.deepEqual(steps('c:\\my lake', 'C:\\My Lake\\metadata\\shop.json'), ['metadata', 'shop.json']);
    assert.deepEqual(steps('c:\\', 'c:\\lake'), ['lake']);
    assert.deepEqual(steps('\\\\nas\\data\\lake', '\\\\nas\\data\\lake\\.env'), ['.env']);
    assert.equal(steps('c:\\lake', 'c:\\lake 2'), undefined);
    assert.equal(steps('c:\\lake', 'd:\\lake\\.env'), undefined);
    assert.equal(steps('c:\\lake', '\\\\nas\\data\\lake'), undefined);
  });

  it("every editor's spelling of a file's URI gives one path", () => {
    for (const drive of ['C:', 'c:', 'c%3A', 'C%3a']) {
      assert.equal(pathOf(`file:///${drive}/caf%C3%A9%20data`)?.replaceAll('/', '\\'), 'c:\\café data');
    }
  });

  it('a connection may name a drive or a share', () => {
    const resolved = (text: string) => win32.resolve('c:\\lake', writtenPath(text));
    for (const text of ['sqlite:D:\\old data\\a.db', 'sqlite:D:/old data/a.db', 'sqlite:///D:/old data/a.db']) {
      assert.equal(resolved(text), 'D:\\old data\\a.db');
    }
    assert.equal(resolved('csv:\\\\nas\\data\\drops'), '\\\\nas\\data\\drops');
  });

  it('two sources that differ only by case would share a file, so the second gets a warning', async () => {
    await loadFilterParser();
    const sources = 'sources:\n  eu: { connection: a }\n  «case-collision|EU»: { connection: a }';
    const [found] = check(`connections: { a: embedded:a }\n${sources}`, {}).diagnostics;
    assert.equal(found.severity, 'warning');
    assert.match(found.message, /`EU` and `eu` would share one metadata file/);
  });

  describe('replacing a file', () => {
    /** A system whose renames fail with these codes, and then work. */
    function failing(platform: NodeJS.Platform, codes: string[]) {
      const renamed: unknown[][] = [];
      const rename = async (...paths: unknown[]) => {
        const code = codes.shift();
        if (code) throw Object.assign(new Error(code), { code });
        renamed.push(paths);
      };
      return { platform, rename, pauses: [0, 0, 0], renamed };
    }

    it('waits for a program that has it open for a moment', async () => {
      const system = failing('win32', ['EPERM', 'EBUSY', 'EACCES']);
      await renameOver('draft', 'orders.csv', system);
      assert.deepEqual(system.renamed, [['draft', 'orders.csv']]);
    });

    it('says to close one that keeps it open', async () => {
      const system = failing('win32', Array(4).fill('EPERM'));
      await assert.rejects(renameOver('draft', 'orders.csv', system), /Can't replace orders.csv \(EPERM\)\. Close it/);
    });

    it('does not wait on other errors, nor on other systems', async () => {
      await assert.rejects(renameOver('draft', 'a', failing('win32', ['ENOSPC'])), { code: 'ENOSPC' });
      await assert.rejects(renameOver('draft', 'a', failing('linux', ['EPERM'])), { code: 'EPERM' });
    });
  });
});
