import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { changes, createProject, onlyObject } from '../../support/project';

const ROOT = join(__dirname, '..', '..', '..');

describe('a new kind of source', () => {
  it('is one folder and one line', async () => {
    const project = await createProject();
    const checkout = join(project.folder, 'checkout');
    for (const part of ['server', 'scripts', 'esbuild.mjs', 'package.json', 'tsconfig.json']) {
      cpSync(join(ROOT, part), join(checkout, part), { recursive: true });
    }
    symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'));

    cpSync(join(__dirname, 'source'), join(checkout, 'server/src/db/squares'), { recursive: true });
    appendFileSync(join(checkout, 'server/src/db/connectors.ts'), "export { squares } from './squares/connector';\n");

    execFileSync(process.execPath, ['esbuild.mjs', 'cli'], { cwd: checkout });
    const run = (connection: string, command: string) => {
      project.catalog({ t: {} }, {}, { connections: { shop: connection, lake: '${LAKE_URL}' } });
      const options = { cwd: project.folder, env: project.env, encoding: 'utf8' } as const;
      return JSON.parse(
        spawnSync(process.execPath, [join(checkout, 'dist/cli.js'), command, '--json'], options).stdout,
      );
    };
    assert.match(run('squares:x', 'check').diagnostics[0].message, /whole number/);
    assert.deepEqual(changes(onlyObject(run('squares:3', 'load'))), { inserted: 3 });
    assert.deepEqual(run('squares:3', 'check').diagnostics, []);
    assert.equal(onlyObject(run('squares:2', 'verify')).comparison?.extra, 1);
    assert.deepEqual(changes(onlyObject(run('squares:2', 'load'))), { deleted: 1 });
    assert.deepEqual(await project.rows(), [
      ['1', '1'],
      ['2', '4'],
    ]);
  });
});
