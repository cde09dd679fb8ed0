/** A generated field's real values show those of the fields that it is computed from. */
import type { FieldMetadata } from '../../db/common/metadata';
import { ticked } from '../diagnostics/wording';
import { hides } from '../model/masks';
import type { CatalogField, CatalogObject } from '../model/model';
import type { MaskProblem } from './spread-masks';

/** For an object whose generated fields are copied, and not computed again. */
export function revealingProblems(object: CatalogObject): MaskProblem[] {
  return object.fields.flatMap(({ enabled, metadata }): MaskProblem | [] => {
    const shown = enabled && metadata.computedFrom ? revealedBy(object, metadata.name) : undefined;
    if (!shown?.mask) return [];
    const message =
      `${object.metadata.name}.${metadata.name} is computed from ${ticked(shown.metadata.name)}, which is masked, and would show its real values. ` +
      'Give it a mask too, with `none` if it shows nothing, or disable it.';
    return { object, mask: shown.mask, message };
  });
}

/**
 * The masked field that the field `name` would show, also by way of other generated ones. Any mask of its own settles
 * that, `none` too. `described` are the object's fields as the source has them now, if that is known.
 */
export function revealedBy(
  { fields, metadata }: CatalogObject,
  name: string,
  described: FieldMetadata[] = metadata.fields,
): CatalogField | undefined {
  const reached = new Set([name]);
  for (const next of reached) {
    const field = fields.find((it) => it.metadata.name === next);
    if (next !== name && hides(field?.mask)) return field;
    if (field?.mask) continue;
    for (const source of described.find((it) => it.name === next)?.computedFrom ?? []) reached.add(source);
  }
  return undefined;
}
