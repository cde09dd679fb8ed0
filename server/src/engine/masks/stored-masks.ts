/** What is remembered of the masks that stored values have, so that a change of them is noticed. */
import { targetName } from '../../catalog/metadata/names';
import { hides, maskText, needsSecret } from '../../catalog/model/masks';
import type { CatalogObject } from '../../catalog/model/model';
import { Failure } from '../../protocol/failure';
import type { StoredMasks } from '../state/tables';
import type { MaskSecret } from './secret';

/** Nothing for an object that has no mask. Without `secretOf`, a change of the secret will not show. */
export function masksOf({ fields }: CatalogObject, secretOf?: () => MaskSecret): StoredMasks | undefined {
  const masks = fields.flatMap(({ enabled, mask, metadata }) => {
    if (!enabled || !hides(mask)) return [];
    const secret = needsSecret(mask) ? secretOf?.().fingerprint() : undefined;
    return [[targetName(metadata.name), { mask: maskText(mask), secret }] as const];
  });
  return masks.length > 0 ? Object.fromEntries(masks) : undefined;
}

/** Those of the columns whose stored values are not what their masks now give. */
export function remaskedColumns(columns: string[], stored: StoredMasks = {}, now: StoredMasks = {}): string[] {
  const [before, after] = [new Map(Object.entries(stored)), new Map(Object.entries(now))];
  return columns.filter((name) => {
    const [was, is] = [before.get(name), after.get(name)];
    return was?.mask !== is?.mask || (is?.secret !== undefined && is.secret !== was?.secret);
  });
}

/** For those who read a loaded copy. */
export function refuseOtherMasks(
  { name }: CatalogObject,
  columns: string[],
  stored?: StoredMasks,
  now?: StoredMasks,
): void {
  const [column] = remaskedColumns(columns, stored, now);
  if (column === undefined) return;
  throw new Failure(
    `The loaded copy of ${name} is out of date, because the mask of "${column}" or its secret has changed.`,
    {
      detail: { code: 'load-needed', object: name },
    },
  );
}
