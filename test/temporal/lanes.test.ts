import assert from 'node:assert/strict';
import type { BatchStep } from '../../server/src/catalog/model/workspace';
import type { Project } from '../../server/src/engine/runtime/project';
import { placeUnits } from '../../server/src/engine/orchestration/worker/lanes';
import type { WorkUnit } from '../../server/src/engine/runtime/units';

const project = { catalog: { temporal: { connectionLimit: 4, connectionLimits: new Map([['a', 2]]) } } } as Project;
const units = ['a', 'b', 'c'].flatMap((source) =>
  [1, 2, 3, 4, 5].map(
    (n) => ({ name: source + n, objects: [source + n], reads: [{ name: source, kind: 'postgres' }] }) as WorkUnit,
  ),
);

function widths(jobs: number | undefined): number[] {
  const placed = placeUnits(project, { kind: 'load', request: { selectors: [], jobs } } as unknown as BatchStep, units);
  assert.equal(new Set(placed.map(({ lane, unit }) => `${lane} ${unit}`)).size, units.length);
  return [...new Map(placed.map(({ lane, width }) => [lane, width])).values()];
}

describe("a load step's lanes", () => {
  it("are as wide as their connections' limits", () => assert.deepEqual(widths(undefined), [2, 4, 4]));

  it('together keep to its jobs, also where it has more sources than that', () => {
    assert.deepEqual([9, 3, 2, 1].map(widths), [[2, 3, 3], [1, 1, 1], [2], [1]]);
  });
});
