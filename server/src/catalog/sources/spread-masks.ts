/** A mask on a key goes to the fields that refer to it, and one on a table to the tables that inherit from it. */
import { groupBy } from '../../common/group-by';
import type { KeyReference, ObjectName } from '../../db/common/metadata';
import { ticked } from '../diagnostics/wording';
import { nameKey } from '../metadata/drift';
import { inheritedKeys } from '../metadata/gone-keys';
import type { GoneKey } from '../metadata/metadata';
import { hides, maskText, placeOfField, type Mask } from '../model/masks';
import type { CatalogField, CatalogObject } from '../model/model';
import { whyUnfit } from './mask-fit';

interface End {
  object: CatalogObject;
  field: CatalogField;
}

/** A field that holds the values of another. */
interface Link {
  child: End;
  parent: End;
  inherits: boolean;
  ignoresCase?: boolean;
}

export interface MaskProblem {
  object: CatalogObject;
  /** The one at fault. */
  mask: Mask;
  message: string;
}

export function hasMasks({ fields }: CatalogObject): boolean {
  return fields.some(({ mask }) => hides(mask));
}

/** Takes all the objects of one source. A workspace's mask takes the place of one that a field has from the source's. */
export function spreadMasks(objects: CatalogObject[]): CatalogObject[] {
  if (!objects.some(hasMasks)) return objects;
  const below = groupBy(linksAmong(objects, objects[0]?.history?.goneKeys), ({ parent }) => parent.field);
  const ends = objects.flatMap((object) => object.fields.map((field) => ({ object, field })));
  const own = ends.filter(({ field }) => hides(field.mask) && field.mask.through === undefined);
  const spread = new Map<CatalogField, Mask>();
  for (const start of own) {
    const { mask: written, metadata } = start.field;
    if (!written || spread.get(start.field)?.through !== undefined) continue;
    const links = below.get(start.field) ?? [];
    const padding = /^character\(/.test(metadata.targetType) ? 'padding' : undefined;
    const ignores = links.some(({ ignoresCase }) => ignoresCase) && isOfText(written) ? 'case' : padding;
    const given: Mask = links.length > 0 && ignores ? { ...written, ignores } : written;
    if (given !== written) spread.set(start.field, given);
    const key = placeOfField(start.object.metadata, metadata.name);
    const reached = [start.field];
    for (const field of reached) {
      for (const { child } of below.get(field) ?? []) {
        const { mask } = child.field;
        // One of the same kind takes the key's length, and its view of what is equal.
        const keepsOwn = mask && mask.through === undefined && !(isOfText(mask) && mask.kind === given.kind);
        if (keepsOwn || child.field === start.field || spread.get(child.field)?.through !== undefined) continue;
        spread.set(child.field, { ...given, through: nameOf(start), key });
        reached.push(child.field);
      }
    }
  }
  const masked = (field: CatalogField): CatalogField =>
    spread.has(field) ? { ...field, mask: spread.get(field) } : field;
  return objects.map((object) =>
    object.fields.some((field) => spread.has(field)) ? { ...object, fields: object.fields.map(masked) } : object,
  );
}

/** Those of a source's gone keys that a mask passes through. */
export function keysWithMasks(objects: CatalogObject[], keys: GoneKey[]): GoneKey[] {
  const byName = new Map(objects.map((object) => [nameKey(object.metadata), object]));
  const fieldOf = (object: ObjectName, name: string | undefined): CatalogField | undefined =>
    byName.get(nameKey(object))?.fields.find(({ metadata }) => metadata.name === name);
  return keys.filter(({ object, fields, parent, parentFields }) =>
    fields.some((name, at) => fieldOf(object, name) && hides(fieldOf(parent, parentFields[at])?.mask)),
  );
}

/** What is wrong with the masks of the objects that are `read`. Where they are `joined`, as in a sandbox, their keys have to match. */
export function maskProblems(objects: CatalogObject[], read: Set<CatalogObject>, joined: boolean): MaskProblem[] {
  if (!objects.some(hasMasks)) return [];
  const unfit = [...read].flatMap((object) =>
    object.fields.flatMap((field): MaskProblem | [] => {
      const [{ mask }, why] = [field, whyUnfit(object, field)];
      if (!mask || why === undefined) return [];
      const from = mask.through === undefined ? '' : `, which it has from ${mask.through}`;
      return {
        object,
        mask,
        message: `${nameOf({ object, field })} can't have the mask ${ticked(mask.kind)}${from}: ${why}`,
      };
    }),
  );
  const conflicts = linksAmong(objects).flatMap(({ child, parent, inherits }): MaskProblem | [] => {
    const [own, key] = [child.field.mask, parent.field.mask];
    if (inherits || !read.has(child.object) || !child.field.enabled) return [];
    if (maskText(own) === maskText(key) || own?.kind === 'blank') return [];
    const mustMatch =
      hides(key) || own?.through !== undefined || (joined && read.has(parent.object) && parent.field.enabled);
    const mask = hides(own) ? own : key;
    if (!mustMatch || !mask) return [];
    const message =
      `${nameOf(child)} refers to ${nameOf(parent)}, but their masks differ: ${ticked(maskText(own))} and ${ticked(maskText(key))}. ` +
      `So that they still join, mask ${nameOf(parent)}, and let the field that refers to it follow.`;
    return { object: child.object, mask, message };
  });
  return [...unfit, ...conflicts];
}

function isOfText({ kind }: Mask): boolean {
  return kind === 'hash' || kind === 'email';
}

function linksAmong(objects: CatalogObject[], goneKeys: GoneKey[] = []): Link[] {
  const gone = groupBy(goneKeys, ({ object }) => nameKey(object));
  const byName = new Map(objects.map((object) => [nameKey(object.metadata), object]));
  const endOf = (object: CatalogObject | undefined, name: string | undefined): End | undefined => {
    const field = object?.fields.find(({ metadata }) => metadata.name === name);
    return object && field && { object, field };
  };
  return objects.flatMap((object) => {
    const linksOf = ({ fields, parent, parentFields, ignoresCase }: KeyReference, inherits: boolean): Link[] =>
      fields.flatMap((name, at) => {
        const [child, key] = [endOf(object, name), endOf(byName.get(nameKey(parent)), parentFields[at])];
        return child && key ? { child, parent: key, inherits, ignoresCase } : [];
      });
    const keys = [...object.references, ...(gone.get(nameKey(object.metadata)) ?? [])];
    const inherited = inheritedKeys(object.metadata);
    return [...keys.flatMap((key) => linksOf(key, false)), ...inherited.flatMap((key) => linksOf(key, true))];
  });
}

function nameOf({ object, field }: End): string {
  return `${object.metadata.name}.${field.metadata.name}`;
}
