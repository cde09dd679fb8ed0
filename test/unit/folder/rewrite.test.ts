import assert from 'node:assert/strict';
import { lstat, mkdtemp, readFile, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { check } from '../../../server/src/engine/jobs/setup/check';
import { planCatalogEdit } from '../../../server/src/engine/runtime/edit-catalog';
import { Project } from '../../../server/src/engine/runtime/project';

const text = (level) => `# größe €\r\nsettings:\r\n  levels:\r\n    lockToManaged: false\r\n    default: ${level}\r\n`;
const ENCODINGS = {
  'UTF-8': (it) => Buffer.from(it),
  'UTF-8 with a BOM': (it) => Buffer.from(`\uFEFF${it}`),
  'UTF-16LE': (it) => Buffer.from(`\uFEFF${it}`, 'utf16le'),
  'UTF-16BE': (it) => Buffer.from(`\uFEFF${it}`, 'utf16le').swap16(),
};

describe("a job on the catalog's files", () => {
  let folder, file;
  beforeEach(async () => {
    folder = await mkdtemp(path.join(tmpdir(), 'tidemark-rewrite-'));
    file = path.join(folder, 'main.catalog.yaml');
  });
  afterEach(() => rm(folder, { recursive: true }));

  async function plan(value = 'addressed') {
    const project = await Project.open({ folder });
    return planCatalogEdit(project, project.analysis, [
      { kind: 'key', path: ['settings', 'levels', 'default'], value },
    ]);
  }

  for (const [name, encode] of Object.entries(ENCODINGS)) {
    it(`keeps ${name}`, async () => {
      await writeFile(file, encode(text('managed')));
      await (await plan()).write();
      assert.deepEqual(await readFile(file), encode(text('addressed')));
    });
  }

  it('keeps a link and the permissions', async function () {
    if (process.platform === 'win32') this.skip();
    await writeFile(path.join(folder, 'real'), text('managed'), { mode: 0o600 });
    await symlink('real', file);
    await (await plan()).write();
    assert.ok((await lstat(file)).isSymbolicLink());
    assert.equal((await stat(file)).mode & 0o777, 0o600);
    assert.equal(await readFile(file, 'utf8'), text('addressed'));
  });

  it('leaves a file that changed after the plan', async () => {
    await writeFile(file, text('managed'));
    const edit = await plan();
    await writeFile(file, text('registered'));
    await assert.rejects(edit.write(), /changed in the meantime/);
    assert.equal(await readFile(file, 'utf8'), text('registered'));
  });

  it('checks in an environment that has no file, since it needs no variable', async () => {
    await writeFile(file, text('managed'));
    assert.deepEqual(await check({}, { folder, environment: 'ci', emit: () => undefined }), { diagnostics: [] });
  });
});
