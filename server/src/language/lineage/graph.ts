/** A graph of any size, and the part of it that is drawn. */
import { addToGroup } from '../../common/group-by';
import type { Lineage, LineageEdge, LineageField, LineageNode } from '../../protocol/lineage';

export const MAX_NODES = 60;
/** The time of a layout grows faster than its edges. */
const MAX_EDGES = 200;

/** Its fields are worked out only if it is drawn. */
export type Draft = Omit<LineageNode, 'fields'> & { fields: () => LineageField[] };

export class Graph {
  readonly nodes = new Map<string, Draft>();
  private readonly outgoing = new Map<string, LineageEdge[]>();
  private readonly incoming = new Map<string, LineageEdge[]>();

  /** A table that several objects feed is one node, with the fields of them all. */
  add(node: Draft): void {
    const known = this.nodes.get(node.id);
    if (!known) return void this.nodes.set(node.id, node);
    const facts = [...new Set([...known.facts, ...node.facts])];
    const fields = (): LineageField[] => united([...known.fields(), ...node.fields()]);
    this.nodes.set(node.id, { ...known, facts, fields, isOff: known.isOff && node.isOff });
  }

  link(edge: LineageEdge): void {
    const known = this.incoming.get(edge.to)?.find(({ from }) => from === edge.from);
    if (known) {
      if (known.label !== edge.label) known.label = [known.label, edge.label].filter(Boolean).join('; ');
      return;
    }
    addToGroup(this.outgoing, edge.from, edge);
    addToGroup(this.incoming, edge.to, edge);
  }

  /** Each seed with all that leads to it and from it, the nearest first, for as long as there is room. */
  around(seeds: string[]): Lineage {
    const wanted = new Set<string>();
    const [up, down] = [new Set<string>(), new Set<string>()];
    for (const seed of seeds.filter((id) => this.nodes.has(id))) {
      const queue = [up, down].map((seen) => ({ id: seed, seen }));
      for (const { id, seen } of queue) {
        if (seen.has(id)) continue;
        seen.add(id);
        wanted.add(id);
        for (const { from, to } of (seen === up ? this.incoming : this.outgoing).get(id) ?? [])
          queue.push({ id: seen === up ? from : to, seen });
      }
    }
    const shown = new Set<string>();
    const edges: LineageEdge[] = [];
    for (const id of wanted) {
      if (shown.size >= MAX_NODES || edges.length >= MAX_EDGES) break;
      edges.push(...(this.outgoing.get(id) ?? []).filter(({ to }) => shown.has(to)));
      shown.add(id);
      edges.push(...(this.incoming.get(id) ?? []).filter(({ from }) => shown.has(from)));
    }
    const nodes = [...shown].flatMap((id) => this.nodes.get(id) ?? []).map((it) => ({ ...it, fields: it.fields() }));
    return { nodes, edges, omitted: wanted.size - shown.size };
  }
}

/** A column counts as masked or disabled only if it is so for every object that feeds it. */
function united(fields: LineageField[]): LineageField[] {
  const byName = new Map<string, LineageField>();
  for (const field of fields) {
    const known = byName.get(field.name);
    const fed = [known ?? field, field].filter(({ disabled }) => !disabled);
    byName.set(field.name, {
      name: field.name,
      disabled: fed.length === 0 || undefined,
      mask: fed.every(({ mask }) => mask !== undefined) ? fed[0]?.mask : undefined,
      from: [...(known?.from ?? []), ...field.from],
    });
  }
  return [...byName.values()];
}
