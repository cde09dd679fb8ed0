/**
 * Finds a subset's rows by their keys: the starting rows, then down to the rows that refer to those until nothing is added,
 * then up to the rows that any of them refer to. Going down again from there would take the whole database.
 */
import { hasStart } from '../../../../catalog/workspaces/workspace-tables';
import { readCopyText } from '../../../../db/common/copy-text';
import type { FieldMetadata } from '../../../../db/common/metadata';
import type { Value } from '../../../../db/common/session';
import { Failure } from '../../../../protocol/failure';
import type { SubsetPart } from '../../../../protocol/runs';
import { withoutValues } from '../../../masks/source-errors';
import { isMasked } from '../../../read/plan';
import { touchesHidden } from '../../../read/plan';
import type { Script } from '../../../target/script';
import { FoundRows, Veil, type Page } from './found-rows';
import { graphOf, hasExactKey, hasOneParent, type Edge, type Member, type Node } from './graph';
import { allOf, identifiedBy, linkedBy, type Selection } from './selections';

interface Table {
  node: Node;
  /** Absent for a table that needs no keys: it is read by its filters, or whole, and leads nowhere. */
  rows?: FoundRows;
  /** Why it has rows. Each row has the place of its reason here. */
  parts: (Omit<SubsetPart, 'rows'> & { edge?: Edge })[];
}

/** The reads that bring a table's rows for one reason. */
export interface SubsetRead {
  part: Omit<SubsetPart, 'rows'>;
  selections: AsyncIterable<Selection> | Selection[];
}

export class Subset {
  private readonly tables = new Map<Node, Table>();
  private readonly edges: Edge[];

  private constructor(
    private readonly script: Script,
    members: Member[],
    private readonly onRead: (member: Member) => void,
  ) {
    const { nodes, edges } = graphOf(
      hasStart(members) ? members : members.map((member) => ({ ...member, whole: true })),
    );
    this.edges = edges;
    for (const node of nodes) this.tables.set(node, { node, parts: [] });
  }

  /** Call it in the snapshot that the rows will be read in, and in the sandbox's transaction. */
  static async find(script: Script, members: Member[], onRead: (member: Member) => void): Promise<Subset> {
    const subset = new Subset(script, members, onRead);
    await subset.start();
    const { edges } = subset;
    const isOpen = ({ member }: Node): boolean => member.filters.length === 0 && !member.whole;
    const down = edges.filter(
      ({ child, parent, reference }) => isOpen(child) && !parent.member.whole && !reference.upOnly,
    );
    await subset.follow(down, 'down');
    await subset.follow(
      edges.filter(({ parent }) => !parent.member.whole),
      'up',
    );
    return subset;
  }

  /** Together they bring each of the table's rows once. */
  readsOf(name: string): { reads: SubsetRead[]; warnings: string[] } {
    const table = [...this.tables.values()].find(({ node }) => node.member.object.name === name);
    if (!table) throw new Error(`${name} is not in the subset.`);
    const { node, rows, parts } = table;
    const { bound, plan } = node.member;
    async function* byKeys(found: FoundRows, part: number, condition: string | undefined): AsyncGenerator<Selection> {
      for (const page of found.pagesAfter(0))
        yield* identifiedBy(node, await found.values(node.identity, page, { part }), condition);
    }
    const reads = parts.map(({ why, chain, reference }, at) => {
      const part = { why, chain, reference };
      if (why === 'whole') return { part, selections: [{ condition: bound }] };
      if (!rows) return { part, selections: [{ condition: plan.condition }] };
      // Where rows have no key, others can have the same identity as those that passed the filter.
      return { part, selections: byKeys(rows, at, why === 'filter' && !node.isKeyed ? plan.condition : bound) };
    });
    return { reads, warnings: node.warnings };
  }

  private async start(): Promise<void> {
    const nodes = [...this.tables.keys()];
    const hasMaskedKeys = nodes.some(({ member: { plan }, fields }) =>
      plan.columns.some((column) => fields.includes(column.field) && isMasked(plan, column)),
    );
    const veil = hasMaskedKeys ? new Veil() : undefined;
    for (const [number, table] of [...this.tables.values()].entries()) {
      const { node } = table;
      const { whole, filters, sample, bound, plan } = node.member;
      const followed = this.edges.filter(
        ({ child, parent }) => !parent.member.whole && (child === node || parent === node),
      );
      if (followed.length > 0 || sample) table.rows = await FoundRows.create(this.script, node, number, veil);
      if (!whole && filters.length === 0) continue;
      table.parts.push({ why: whole ? 'whole' : 'filter', chain: [node.member.table] });
      const { rows } = table;
      if (rows)
        await this.read(node, node.fields, { condition: whole ? bound : plan.condition }, (data) =>
          rows.add(data, 0, hasExactKey(node), sample),
        );
    }
  }

  /** Follows each reference from the rows that it has not been followed from yet, until there are none. */
  private async follow(edges: Edge[], why: 'down' | 'up'): Promise<void> {
    const done = new Map<Edge, number>();
    const orphans = new Map<Edge, number>();
    for (let isGrowing = true; isGrowing;) {
      isGrowing = false;
      for (const edge of edges) {
        const [from, to] = (why === 'down' ? [edge.parent, edge.child] : [edge.child, edge.parent]).map((node) =>
          this.tables.get(node),
        );
        if (!from?.rows || !to?.rows) continue;
        // The rows that came down a reference have their parent already.
        const settled = why === 'up' && hasOneParent(edge) ? partOf(from, edge, 'down') : undefined;
        if (settled !== undefined && from.parts.length === 1) continue;
        for (const page of from.rows.pagesAfter(done.get(edge) ?? 0)) {
          isGrowing = true;
          done.set(edge, page.upTo);
          const selections = await (why === 'down'
            ? this.below(edge, from.rows, page)
            : this.above(edge, from.rows, to.rows, page, settled));
          for (const selection of selections) await this.take(from, to, { edge, why }, selection);
          if (why === 'down' || !edge.reference.undeclared || selections.length === 0) continue;
          orphans.set(edge, (orphans.get(edge) ?? 0) + (await this.countMissing(edge, selections)));
        }
      }
    }
    for (const [{ child, parent, reference }, count] of orphans) {
      if (count === 0) continue;
      child.warnings.push(
        `${count} of the values in (${reference.fields.join(', ')}) ${count === 1 ? 'has' : 'have'} no match in ${parent.member.table}.`,
      );
    }
  }

  private async below(edge: Edge, parents: FoundRows, page: Page): Promise<Selection[]> {
    return linkedBy(edge, 'child', await parents.values(edge.parentFields, page));
  }

  private async above(
    edge: Edge,
    children: FoundRows,
    parents: FoundRows,
    page: Page,
    notPart?: number,
  ): Promise<Selection[]> {
    const { child, fields, parentFields, condition } = edge;
    const notIn = { rows: parents, fields: parentFields };
    if (condition === undefined)
      return linkedBy(edge, 'parent', await children.values(fields, page, { notIn, notPart }));
    // Only the source can tell which of the rows meet the condition.
    const keys = new Map<string, Value[]>();
    for (const selection of identifiedBy(
      child,
      await children.values(child.identity, page, { notPart }),
      allOf(child.member.bound, condition),
    )) {
      for (const key of await this.read(child, fields, selection, readCopyText)) keys.set(JSON.stringify(key), key);
    }
    return linkedBy(edge, 'parent', [...keys.values()]);
  }

  /** The sandbox has no foreign key for a reference that the catalog declares, and so would not show its orphans. */
  private async countMissing({ parent, parentFields }: Edge, selections: Selection[]): Promise<number> {
    let missing = 0;
    for (const selection of selections) {
      const found = await this.read(parent, parentFields, selection, readCopyText);
      missing += Math.max((selection.keys?.values.length ?? 0) - found.length, 0);
    }
    return missing;
  }

  private async take(
    from: Table,
    to: Table,
    { edge, why }: { edge: Edge; why: 'down' | 'up' },
    selection: Selection,
  ): Promise<void> {
    const { rows, node, parts } = to;
    if (!rows) return;
    const known = partOf(to, edge, why);
    // Each parent is followed once, and no two have a child in common.
    const areNew = why === 'down' && hasOneParent(edge) && parts.length === (known === undefined ? 0 : 1);
    const before = rows.last;
    await this.read(node, node.fields, selection, (data) => rows.add(data, known ?? parts.length, areNew));
    if (known !== undefined || rows.last === before) return;
    const reference = `${edge.child.member.table} (${edge.reference.fields.join(', ')})`;
    parts.push({ why, edge, reference, chain: [...(from.parts[0]?.chain ?? []), node.member.table] });
  }

  private read<T>(
    { member }: Node,
    fields: FieldMetadata[],
    selection: Selection,
    consume: (data: AsyncIterable<Buffer>) => Promise<T>,
  ): Promise<T> {
    const { source, plan, hints } = member;
    const { object, descendants } = plan;
    this.onRead(member);
    const add = (): never => {
      throw new Failure(
        `A key of ${object.name} holds text that PostgreSQL can't store, so the subset can't follow it. Fix it in the source.`,
      );
    };
    const request = {
      object: object.metadata,
      query: plan.query,
      fields,
      descendants,
      timezone: object.source.timezone,
      options: object.options,
    };
    return source
      .read({ ...request, ...selection, hints: hints.source, rejects: { key: [], add }, format: 'text' }, ({ data }) =>
        consume(data),
      )
      .catch((error: unknown) => {
        // A reference's condition can name a disabled field too.
        const isGuarded = touchesHidden(plan) || object.fields.some(({ enabled }) => !enabled);
        throw isGuarded ? withoutValues(error, `${plan.query ?? ''} ${selection.condition ?? ''}`) : error;
      });
  }
}

function partOf({ parts }: Table, edge: Edge, why: 'down' | 'up'): number | undefined {
  const at = parts.findIndex((part) => part.edge === edge && part.why === why);
  return at < 0 ? undefined : at;
}
