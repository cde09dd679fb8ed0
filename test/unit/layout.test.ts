import assert from 'node:assert/strict';
import { join } from 'node:path';
import { ESLint } from 'eslint';

const ROOT = join(__dirname, '..', '..');

/** What the linter says of a file of the engine, were this its text. */
async function complaints(file: string, text: string): Promise<string[]> {
  const [{ messages }] = await new ESLint({ cwd: ROOT }).lintText(text, {
    filePath: join(ROOT, 'server/src/engine', file),
  });
  return messages.map(({ message }) => message);
}

describe('the linter', () => {
  const cases: [string, string, string, RegExp][] = [
    [
      'an import from a layer above',
      'read/plan.ts',
      "export * from '../write/purge';",
      /"read" may not import "write"/,
    ],
    [
      'one job importing another',
      'jobs/load/load.ts',
      "void import('../verify/verify.js');",
      /"load" may not import "verify"/,
    ],
    [
      'a circle within a folder',
      'read/stage.ts',
      "export type { Read } from './read-into';",
      /closes a circle: read-into.ts/,
    ],
    ["a test of a source's kind", 'read/plan.ts', "export const is = process.title === 'mysql';", /capabilities/],
    ["a connector's own code", 'read/plan.ts', "export * from '../../db/mysql/types';", /through the registry/],
    ['a table altered elsewhere', 'write/purge.ts', 'export const sql = `alter table ${1} drop x`;', /alter-table.ts/],
  ];
  for (const [what, file, text, expected] of cases) {
    it(`refuses ${what}`, async () => assert.match((await complaints(file, text)).join('\n'), expected));
  }

  it('takes an import from a layer below', async () => {
    assert.deepEqual(await complaints('write/purge.ts', "export * from '../read/plan';"), []);
  });
});
