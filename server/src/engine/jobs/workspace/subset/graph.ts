/** The tables of a subset, and the references between them. */
import { nameKey, showName } from '../../../../catalog/metadata/drift';
import type { Reference, WorkspaceTable } from '../../../../catalog/model/model';
import { sourceColumn } from '../../../../catalog/model/target-names';
import type { FieldMetadata } from '../../../../db/common/metadata';
import type { Source } from '../../../../db/common/source';
import { bindFilter } from '../../../../sql/bind-filter';
import type { Dialect } from '../../../../sql/filter';
import { findField } from '../../../../sql/find-field';
import { isFile, type LoadPlan } from '../../../read/plan';
import { INTEGER_DIGITS } from '../../../target/types';

/** A table of the workspace, ready to be read. */
export interface Member extends WorkspaceTable {
  /** Its `condition` is all its filters. */
  plan: LoadPlan;
  /** The object's own `where`, which no reference crosses. */
  bound?: string;
  dialect: Dialect;
  source: Pick<Source, 'read'>;
}

export interface Node {
  member: Member;
  /** Rows with the same values in these fields are in the subset together, or not at all. */
  identity: FieldMetadata[];
  /** No two rows have the same `identity`, and none has a NULL in it. */
  isKeyed: boolean;
  /** The identity, and then the other fields that references use. */
  fields: FieldMetadata[];
  warnings: string[];
}

export interface Edge {
  child: Node;
  parent: Node;
  fields: FieldMetadata[];
  parentFields: FieldMetadata[];
  /** The condition that a row of the child refers to this parent. */
  condition?: string;
  reference: Reference;
}

export function graphOf(members: Member[]): { nodes: Node[]; edges: Edge[] } {
  const nodes = members.map((member): Node => ({ member, identity: [], isKeyed: false, fields: [], warnings: [] }));
  const idOf = ({ object }: Member, name = nameKey(object.metadata)): string =>
    JSON.stringify([object.source.name, name]);
  const byName = new Map(nodes.map((node) => [idOf(node.member), node]));
  const edges = nodes.flatMap((child) =>
    child.member.object.references.flatMap(
      (reference) => edgeOf(child, byName.get(idOf(child.member, nameKey(reference.parent))), reference) ?? [],
    ),
  );
  for (const node of nodes) {
    const linked = edges.flatMap((edge) => [
      ...(edge.child === node ? [...edge.fields, ...conditionFields(edge)] : []),
      ...(edge.parent === node ? edge.parentFields : []),
    ]);
    const key = fieldsOf(node, node.member.object.key) ?? [];
    const { plan, object } = node.member;
    const enforced = [object.metadata.primaryKey ?? [], ...(object.metadata.uniqueKeys ?? [])]
      .map((names) => fieldsOf(node, names) ?? [])
      .find((fields) => fields.length > 0 && fields.every(({ nullable }) => !nullable));
    node.isKeyed =
      enforced !== undefined && plan.descendants.length === 0 && !plan.snapshot.live.get(object.metadata)?.hasChunks;
    node.identity = node.isKeyed && enforced ? enforced : [...new Set([...key, ...linked])];
    node.fields = [...new Set([...node.identity, ...linked])];
  }
  return { nodes, edges };
}

/** Whether each row of the child refers to one row of the parent at most, by values that have only one spelling. */
export function hasOneParent({ child, parent, fields, parentFields }: Edge): boolean {
  return hasExactKey(child) && hasExactKey(parent) && isKeyOf(parent, parentFields) && fields.every(isExact);
}

/** Whether different rows are sure to have different texts for their identity. */
export function hasExactKey({ isKeyed, identity }: Node): boolean {
  return isKeyed && identity.every(isExact);
}

function isExact({ targetType }: FieldMetadata): boolean {
  return INTEGER_DIGITS.has(targetType) || targetType === 'uuid';
}

export function isKeyOf({ isKeyed, identity }: Node, fields: FieldMetadata[]): boolean {
  return isKeyed && fields.length === identity.length && identity.every((field) => fields.includes(field));
}

function edgeOf(child: Node, parent: Node | undefined, reference: Reference): Edge | undefined {
  const fields = fieldsOf(child, reference.fields);
  const parentFields = parent && fieldsOf(parent, reference.parentFields);
  const named = `Its reference (${reference.fields.join(', ')}) to ${showName(reference.parent)} was not followed`;
  if (!parent) return void child.warnings.push(`${named}, as the workspace does not copy that table.`);
  if (!fields || !parentFields) return void child.warnings.push(`${named}, as one of its fields is disabled.`);
  if (isFile(child.member.plan) || isFile(parent.member.plan)) {
    return void child.warnings.push(
      `${named}, as files are not searched by key. Load them, and set "readFrom: target".`,
    );
  }
  const names = child.member.object.fields.map(({ metadata }) => metadata.name);
  const condition = reference.where && bindFilter(reference.where, new Map(), names);
  return { child, parent, fields, parentFields, condition, reference };
}

function conditionFields({ child, reference }: Edge): FieldMetadata[] {
  const names = child.member.object.fields.map(({ metadata }) => metadata.name);
  return (reference.where?.fields ?? []).flatMap((used) => fieldsOf(child, [findField(used, names) ?? '']) ?? []);
}

/** Nothing unless all of them are read. */
function fieldsOf({ member }: Node, names: string[]): FieldMetadata[] | undefined {
  const fields = names.flatMap(
    (name) => member.plan.columns.find((column) => column.name === sourceColumn(name))?.field ?? [],
  );
  return fields.length === names.length ? fields : undefined;
}
