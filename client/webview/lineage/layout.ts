import { Graph, graphlib, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from '@dagrejs/dagre';
import type { LineageEdge } from '../../../server/src/protocol/lineage';

export const NODE = { width: 196, height: 64 };
const LABEL = { characterWidth: 6, height: 14, longest: 24, leastWidth: 66 };
const MARGIN = 16;

export interface Layout {
  width: number;
  height: number;
  centres: Map<string, Point>;
  /** `at` is where the text goes. */
  routes: { from: string; to: string; text: string; at: Point; points: Point[] }[];
}

/** Parts that nothing connects go below one another, since laid out together their edges would cross. */
export function layOut(ids: string[], edges: LineageEdge[]): Layout {
  const whole = new Graph();
  for (const id of ids) whole.setNode(id);
  for (const { from, to } of edges) whole.setEdge(from, to);
  const result: Layout = { width: 2 * MARGIN, height: MARGIN, centres: new Map(), routes: [] };
  for (const part of graphlib.alg.components(whole)) {
    const own = edges
      .filter(({ from }) => part.includes(from))
      .map(({ from, to, label = '' }) => ({ from, to, text: shortened(label) }));
    const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
    graph.setGraph({ rankdir: 'LR', nodesep: 14, edgesep: 10, ranksep: 30 });
    for (const id of part) graph.setNode(id, { ...NODE });
    for (const { from, to, text } of own) {
      const width = Math.max(text.length * LABEL.characterWidth, LABEL.leastWidth);
      graph.setEdge(from, to, { width, height: LABEL.height, labelpos: 'c' });
    }
    layout(graph);
    const placed = ({ x = 0, y = 0 }: Partial<Point>): Point => ({ x: x + MARGIN, y: y + result.height });
    for (const id of part) result.centres.set(id, placed(graph.node(id)));
    for (const edge of own) {
      const laid = graph.edge(edge.from, edge.to);
      const [start, end] = [placed(graph.node(edge.from)), placed(graph.node(edge.to))];
      const points = (laid.points ?? []).map(placed);
      // An edge that goes forward leaves and arrives at the middle of a side.
      if (start.x < end.x) {
        points[0] = { x: start.x + NODE.width / 2, y: start.y };
        points[points.length - 1] = { x: end.x - NODE.width / 2, y: end.y };
      }
      result.routes.push({ ...edge, at: placed(laid), points });
    }
    const { width = 0, height = 0 } = graph.graph();
    result.width = Math.max(result.width, width + 2 * MARGIN);
    result.height += height + MARGIN;
  }
  return result;
}

function shortened(label: string): string {
  return label.length > LABEL.longest ? `${label.slice(0, LABEL.longest)}…` : label;
}
