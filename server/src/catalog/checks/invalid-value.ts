import * as z from 'zod';
import { remembered } from '../../common/remembered';
import type { Place } from '../diagnostics/diagnostic';
import { didYouMean, ticked } from '../diagnostics/wording';
import { parseNode } from '../schema/values';
import { entriesOf, itemsOf, valuePlace, type Entry, type Path, type TreeNode } from '../yaml/tree';
import type { Findings } from './findings';
import { keyName, unknownKey } from './unknown-key';

/** Holds a node against its schema part by part, so that one bad value hides no other and has an exact place. */
export function invalidValue(
  schema: z.core.$ZodType,
  node: TreeNode,
  place: Place,
  path: Path,
  findings: Findings,
): void {
  const refuse = (at: Place, expected: string, choices: readonly string[] = []): void => {
    const remedy = node.kind === 'scalar' ? didYouMean(node.text, choices, '') : '';
    const subject = path.length > 0 ? ticked(keyName(path.at(-1) ?? '')) : 'A catalog file';
    findings.atPath(path, 'invalid-value', at, `${subject} must be ${expected}. ${remedy}`.trimEnd(), {
      facts: { choices },
    });
  };
  const shape = shapeFor(schema, node);
  const { isContainer } = formsOf(shape);
  if (node.kind === 'null') {
    if (needsValue(path, node.blank)) refuse(place, 'given a value');
  } else if (isContainer && (shape instanceof z.ZodObject || shape instanceof z.ZodRecord)) {
    if (node.kind !== 'map') refuse(place, 'a map, written as `key: value` lines');
    for (const entry of entriesOf(node)) checkEntry(shape, entry, [...path, entry.key.text], findings);
  } else if (isContainer && shape instanceof z.ZodArray && isMap(shape.element)) {
    for (const item of itemsOf(node)) invalidValue(shape.element, item, item === node ? place : item, path, findings);
  } else {
    for (const issue of parseNode(shape, node).error?.issues ?? []) {
      const item = node.kind === 'list' ? node.items[Number(issue.path[0])] : undefined;
      refuse(item ?? place, issue.message, z.globalRegistry.get(shape)?.choices);
    }
  }
}

function checkEntry(shape: z.ZodObject | z.ZodRecord, entry: Entry, path: Path, findings: Findings): void {
  const { key, value } = entry;
  if (shape instanceof z.ZodRecord) {
    const [issue] = z.safeParse(shape.keyType, key.text).error?.issues ?? [];
    if (issue) findings.atPath(path, 'invalid-value', key, `This name must be ${issue.message}.`);
    if (!findings.sound.has(value)) invalidValue(shape.valueType, value, valuePlace(entry), path, findings);
    return;
  }
  const keys: z.core.$ZodShape = shape.shape;
  const schema = Object.hasOwn(keys, key.text) ? keys[key.text] : undefined;
  if (schema) invalidValue(schema, value, valuePlace(entry), path, findings);
  else if (!isAnchorHolder(path)) unknownKey(key, Object.keys(keys), path, findings);
}

/** A top-level `x-` key is a place to define anchors. */
export function isAnchorHolder(path: Path): boolean {
  return path.length === 1 && path[0]?.startsWith('x-') === true;
}

/** Picks, of a value that may be short or a map, the form that the node has. */
function shapeFor(schema: z.core.$ZodType, node: TreeNode): z.core.$ZodType {
  const { map, other } = formsOf(schema);
  return node.kind === 'map' ? map : other;
}

/** zod's `instanceof` is too slow to ask for each value of a large catalog. */
const formsOf = remembered(
  (schema: z.core.$ZodType): Record<'map' | 'other', z.core.$ZodType> & { isContainer: boolean } => {
    if (schema instanceof z.ZodOptional) return formsOf(schema.unwrap());
    const options = schema instanceof z.ZodUnion && schema.options.some(isMap) ? schema.options : [];
    const isContainer = isMap(schema) || schema instanceof z.ZodArray;
    return {
      map: options.find(isMap) ?? schema,
      other: options.find((option) => !isMap(option)) ?? schema,
      isContainer,
    };
  },
);

function isMap(schema: z.core.$ZodType): boolean {
  return schema instanceof z.ZodObject || schema instanceof z.ZodRecord;
}

/** Elsewhere null means "not set". A field with nothing after it could be meant as on or as off. */
function needsValue(path: Path, blank: boolean): boolean {
  if (path[0] === 'connections') return path.length === 2;
  if (path[0] !== 'sources') return false;
  const depth = path[2] === 'defaults' ? 3 : 4;
  return blank && path[depth] === 'fields' && path.length === depth + 2;
}
