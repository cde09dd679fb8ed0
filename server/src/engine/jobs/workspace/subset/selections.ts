/** Turns values that were found into reads of a source. */
import { groupBy } from '../../../../common/group-by';
import type { FieldMetadata } from '../../../../db/common/metadata';
import type { Value } from '../../../../db/common/session';
import type { KeySet } from '../../../../db/common/source';
import { quoteNameIn } from '../../../../sql/quote';
import { INTEGER_DIGITS, isText, typeParts } from '../../../target/types';
import { isKeyOf, type Edge, type Node } from './graph';

/** Some of a table's rows. */
export interface Selection {
  condition?: string;
  keys?: KeySet;
}

export function allOf(...conditions: (string | undefined)[]): string | undefined {
  return conditions.filter((it) => it !== undefined).join(' and ') || undefined;
}

/** The rows at one end of a reference that have one of these values. A reference with a NULL in it leads nowhere. */
export function linkedBy(edge: Edge, end: 'child' | 'parent', found: Value[][]): Selection[] {
  const { child, parent, parentFields, reference } = edge;
  // The key's type decides what is equal, and a `char` ignores spaces at the end.
  const asKey = (field: FieldMetadata, at: number): FieldMetadata =>
    typeParts(parentFields[at]?.targetType ?? '').base === 'character' && isText(field.targetType)
      ? { ...field, targetType: 'bpchar' }
      : field;
  const fields = end === 'child' ? edge.fields.map(asKey) : parentFields;
  const condition = end === 'child' ? allOf(child.member.bound, edge.condition) : parent.member.bound;
  const values = found.filter((key): key is string[] => key.every((value, at) => canHold(fields[at], value)));
  const { ignoresCase } = reference;
  const areIndexed = end === 'parent' && !ignoresCase && isKeyOf(parent, fields);
  return values.length > 0 ? [{ condition, keys: { fields, values, ignoresCase, areIndexed } }] : [];
}

/** A reference that the catalog declares can lead from text to a number, which the source would fail to convert. */
function canHold(field: FieldMetadata | undefined, value: Value): boolean {
  if (value === null) return false;
  if (INTEGER_DIGITS.has(field?.targetType ?? '')) return /^-?\d{1,18}$/.test(value) || isBigint(value);
  return field?.targetType !== 'uuid' || /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(value);
}

function isBigint(value: string): boolean {
  return /^-?\d{19}$/.test(value) && BigInt.asIntN(64, BigInt(value)) === BigInt(value);
}

/** The rows that have one of these identities. No `in` finds a NULL, so each pattern of them is a read of its own. */
export function identifiedBy(
  { identity, isKeyed, member }: Node,
  found: Value[][],
  condition: string | undefined,
): Selection[] {
  const patterns = groupBy(found, (values) =>
    values.includes(null) ? values.map((value) => value === null).join() : '',
  );
  return [...patterns.values()].map((rows) => {
    const isNull = (at: number): boolean => rows[0]?.[at] === null;
    const fields = identity.filter((_, at) => !isNull(at));
    const nulls = identity
      .filter((_, at) => isNull(at))
      .map(({ name }) => `${quoteNameIn(member.dialect, name)} is null`);
    const values = rows.map((row) => row.filter((value) => value !== null));
    return {
      condition: allOf(condition, ...nulls),
      keys: fields.length > 0 ? { fields, values, areIndexed: isKeyed } : undefined,
    };
  });
}
