/** Where a catalog's data goes, as a graph. It is made from the catalog's files alone. */

export interface LineageRequests {
  'tidemark/lineage': { params: { folder: string; focus: LineageFocus }; result: Lineage | null };
}

/** A part of the catalog, named as a command's argument names it. With nothing, it is the whole catalog. */
export interface CatalogPart {
  source?: string;
  object?: string;
  replication?: string;
  table?: string;
  workspace?: string;
  schema?: string;
  batch?: string;
}

export interface LineageFocus extends CatalogPart {
  /** A node's id, which comes before the rest. */
  node?: string;
  /** Draws the references between the tables of `workspace`, in place of the flow of data. */
  references?: boolean;
}

export interface Lineage {
  nodes: LineageNode[];
  edges: LineageEdge[];
  /** The nodes that belong in the drawing, and did not fit. */
  omitted: number;
}

export interface LineageNode {
  id: string;
  kind: 'object' | 'query' | 'table' | 'merge' | 'sandbox' | 'file';
  label: string;
  /** What it is, and whose. */
  caption: string;
  /** A phrase each: its strategy, its filters. */
  facts: string[];
  /** No rows go to it or from it. */
  isOff?: boolean;
  /** An error in the catalog that stops its runs. Its fields may then not be as they were meant. */
  error?: string;
  /** It is a table of a subset. */
  inSubset?: boolean;
  /** Where it is written. */
  part: CatalogPart;
  fields: LineageField[];
}

export interface LineageField {
  name: string;
  disabled?: boolean;
  mask?: string;
  from: FieldId[];
}

export interface FieldId {
  node: string;
  field: string;
}

export interface LineageEdge {
  from: string;
  to: string;
  label?: string;
}

export interface SubsetCount {
  object: string;
  /** As `schema.table`. */
  table?: string;
  /** Null where it could not be counted. */
  rows: number | null;
  reasons: string[];
}

export interface LineagePage {
  calls: {
    /** `select` comes once, when the page is opened on a field. */
    lineage: { params: null; result: Lineage & { focus: LineageFocus; select?: FieldId } };
    focus: { params: LineageFocus; result: void };
    choose: { params: null; result: void };
    open: { params: CatalogPart; result: void };
    /** Null when the user backs out. */
    count: { params: { workspace: string }; result: { origin: string; tables: SubsetCount[] } | null };
  };
  events: 'changed';
}

export function objectNodeId(object: string): string {
  return `object ${object}`;
}

/** By node: the field itself, those that it is made from, and those that are made from it. */
export function traceField(nodes: LineageNode[], start: FieldId): Map<string, LineageField[]> {
  const all = nodes.flatMap(({ id, fields }) => fields.map((field) => ({ node: id, field })));
  const keyOf = (node: string, field: string): string => `${node}\0${field}`;
  const [up, down] = [new Set([keyOf(start.node, start.field)]), new Set([keyOf(start.node, start.field)])];
  for (let before = 0; before < up.size + down.size;) {
    before = up.size + down.size;
    for (const { node, field } of all) {
      const [own, origins] = [keyOf(node, field.name), field.from.map((it) => keyOf(it.node, it.field))];
      if (up.has(own)) origins.forEach((origin) => up.add(origin));
      if (origins.some((origin) => down.has(origin))) down.add(own);
    }
  }
  const traced = new Map<string, LineageField[]>();
  for (const { node, field } of all) {
    const own = keyOf(node, field.name);
    if (up.has(own) || down.has(own)) traced.set(node, [...(traced.get(node) ?? []), field]);
  }
  return traced;
}
