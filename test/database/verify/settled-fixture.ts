import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { onlyObject, type Project } from '../../support/project';

/** Runs `verify --settled`, which must find exactly these differences, and fail if there are any. Gives its warnings. */
export async function expectSettled(project: Project, unsettled: number, differences: string[] = []): Promise<string> {
  const result = await project.run('verify', '--settled', '--json');
  const { comparison, warnings, error } = onlyObject(jsonOf<RunReport>(result));
  assert.ok(comparison, error ?? '');
  assert.deepEqual(
    {
      unsettled: comparison.unsettled,
      differences: comparison.differences.map(({ kind, key }) => `${kind} ${key.split(' = ')[1]}`),
      code: result.code,
    },
    { unsettled, differences, code: differences.length > 0 ? 1 : 0 },
  );
  return warnings.join(' ');
}
