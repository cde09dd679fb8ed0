import assert from 'node:assert/strict';
import { layOut, NODE } from '../../../client/webview/lineage/layout';

describe("the lineage's layout", () => {
  it('stacks unconnected parts, and routes circles and a table that refers to itself', () => {
    const edges = ['ab', 'ba', 'bb', 'cd'].map(([from = '', to = '']) => ({ from, to, label: 'parent_id' }));
    const { centres, routes, width, height } = layOut([...'abcde'], edges);
    const top = (id: string) => centres.get(id)?.y ?? NaN;
    assert.ok(top('c') - Math.max(top('a'), top('b')) >= NODE.height && top('e') - top('c') >= NODE.height);
    assert.ok([...centres.values()].every(({ x, y }) => x + NODE.width / 2 < width && y + NODE.height / 2 < height));
    assert.equal(routes.length, 4);
    assert.ok(routes.every(({ points, at }) => points[1] && [at, ...points].every(({ x, y }) => isFinite(x + y))));
  });
});
