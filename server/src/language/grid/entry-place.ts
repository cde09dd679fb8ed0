import type * as z from 'zod';
import { catalogSchema } from '../../catalog/schema/schema';
import { entriesOf, itemsOf, type TreeNode } from '../../catalog/yaml/tree';
import type { EntryPath } from '../../protocol/edits';
import { mapOf, nodeOf } from '../edits/print';
import type { Knowledge } from '../knowledge';
import { optionsAt } from '../options';
import { shapeOf, type Shape } from '../shapes';
import type { Site } from '../sites';

/** A place in the catalog, whether or not anything is written there yet. */
export interface EntryPlace {
  schema?: z.ZodType;
  shape: Shape;
  node?: TreeNode;
  /** Of the nearest key. */
  site?: Site;
}

export function placeAt(knowledge: Knowledge, path: EntryPath): EntryPlace {
  const node = merged([...knowledge.catalog.documents.values()].flatMap(({ root }) => root ?? []));
  const root = { schema: catalogSchema, shape: shapeOf(catalogSchema), node };
  return path.reduce<EntryPlace>((place, key) => placeUnder(knowledge, place, key), root);
}

export function placeUnder(knowledge: Knowledge, holder: EntryPlace, key: string | number): EntryPlace {
  const { keys, record, item } = holder.shape;
  if (typeof key === 'number') {
    return { schema: item, shape: shapeOf(item), node: itemsOf(holder.node)[key], site: holder.site };
  }
  const schema = keys && Object.hasOwn(keys, key) ? keys[key] : record?.value;
  const node = merged(entriesOf(holder.node).flatMap((entry) => (entry.key.text === key ? entry.value : [])));
  const keyMeta = shapeOf(record?.key).meta;
  const outer = holder.site?.within ?? {};
  const site: Site | undefined = entriesOf(mapOf([[key, node ?? nodeOf(null)]])).map((entry) => ({
    entry,
    parent: holder.site,
    holder: { node: holder.node ?? mapOf([]), shape: holder.shape },
    shape: shapeOf(schema),
    keyMeta,
    within: keyMeta.names ? { ...outer, [keyMeta.names]: key } : outer,
  }))[0];
  const shape = shapeOf(schema);
  const isOptions = site && shapeOf(shape.record?.key).meta.names === 'option';
  return { schema, node, site, shape: isOptions ? { ...optionsAt(knowledge, site), meta: shape.meta } : shape };
}

/** Several files may each give a part of a map. */
function merged(nodes: TreeNode[]): TreeNode | undefined {
  const last = nodes.findLast(({ kind }) => kind !== 'null');
  return last?.kind === 'map' ? { ...last, entries: nodes.flatMap(entriesOf) } : last;
}
