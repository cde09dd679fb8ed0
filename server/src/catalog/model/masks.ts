import type { ObjectName } from '../../db/common/metadata';
import type { TreeNode } from '../yaml/tree';

export const MASKS = {
  blank: 'NULL.',
  hash: "Hexadecimal text, cut to the field's length.",
  email: 'A made-up address at example.com. Distinct ones stay distinct.',
  name: 'A made-up first and last name.',
  firstName: 'A made-up first name.',
  lastName: 'A made-up last name.',
  scramble: 'Other letters and digits in the same shape, for phones, cards and codes.',
  permute: 'Another integer or UUID. Distinct ones stay distinct.',
  shiftDate: 'The date or time, moved by up to 30 days.',
  none: 'The real value, whatever mask a glob gives the field.',
};

export type MaskName = keyof typeof MASKS;

/** As the catalog has it. */
export type WrittenMask = MaskName | { value: string };

export interface Mask {
  kind: MaskName | 'value';
  value?: string;
  /** Of a hash: the length of the field that it was put on, which the fields that refer to that one keep. */
  length?: number;
  /** Of a key that takes other spellings for equal, and of the fields that refer to it: what is ignored before masking. */
  ignores?: 'case' | 'padding';
  /** Where it is written: under an object's `fields`, or by this name under a workspace's `masks`. */
  origin: TreeNode | string;
  /** The field, as `table.field`, from which this one has it. */
  through?: string;
  /** That same field, to look it up by. */
  key?: FieldPlace;
}

export interface FieldPlace {
  object: ObjectName;
  field: string;
}

export function placeOfField({ schema, name }: ObjectName, field: string): FieldPlace {
  return { object: { schema, name }, field };
}

/** The most characters that each made-up value has. */
export const LONGEST = { firstName: 7, lastName: 10, name: 18, email: 33 };

/** `none` is a mask only to the catalog. */
export function hides(mask: Mask | undefined): mask is Mask {
  return mask !== undefined && mask.kind !== 'none';
}

export function needsSecret({ kind }: Mask): boolean {
  return kind !== 'blank' && kind !== 'value' && kind !== 'none';
}

/** Equal for two masks that give the same results. */
export function maskText(mask: Mask | undefined): string {
  if (!hides(mask)) return 'none';
  const detail = mask.value ?? mask.length;
  return `${mask.kind}${detail === undefined ? '' : `: ${detail}`}${mask.ignores === 'case' ? ', in any case' : ''}`;
}
