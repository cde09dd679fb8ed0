/** What is remembered of the masks that stored values have, so that a change of them is noticed. */
import { hides, maskText, needsSecret, placeOfField, type FieldPlace } from '../../catalog/model/masks';
import type { CatalogObject } from '../../catalog/model/model';
import { sourceColumn } from '../../catalog/model/target-names';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import type { Project } from '../runtime/project';
import { withLoadedNames } from '../state/held-columns';
import { readTableState, type StoredMasks } from '../state/tables';
import { MaskSecret } from './secret';

/** Each also has the field that the catalog put it on, unless an earlier release stored it. */
export type TracedMasks = Record<string, StoredMasks[string] & { from?: FieldPlace }>;

/** Nothing for an object that has no mask. Without `secretOf`, a change of the secret will not show. */
export function masksOf(object: CatalogObject, secretOf?: () => MaskSecret): TracedMasks | undefined {
  const masks = object.fields.flatMap(({ enabled, mask, metadata, column }) => {
    if (!enabled || !hides(mask)) return [];
    const secret = needsSecret(mask) ? secretOf?.().fingerprint() : undefined;
    const from = mask.key ?? placeOfField(object.metadata, metadata.name);
    return [[column, { mask: maskText(mask), secret, from }] as const];
  });
  return masks.length > 0 ? Object.fromEntries(masks) : undefined;
}

/** As a profile has them: by the source's names, so that no rename in the target parts a mask from its values. */
export function bySourceName(masks: StoredMasks | undefined, fieldOf: (column: string) => string): StoredMasks {
  return Object.fromEntries(Object.entries(masks ?? {}).map(([column, mask]) => [sourceColumn(fieldOf(column)), mask]));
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

/** A machine that only reads copies may be without the secret, and then can't tell that it has changed. */
export function masksKnownTo(project: Project, object: CatalogObject): StoredMasks | undefined {
  try {
    return masksOf(object, () => MaskSecret.of(project));
  } catch (error) {
    if (error instanceof Failure) return masksOf(object);
    throw error;
  }
}

/** For those who show a loaded table's rows, or profile them. */
export async function refuseUnmaskedCopy(session: Session, object: CatalogObject): Promise<void> {
  if (!masksOf(object)) return;
  const { lastLoad } = await readTableState(session, { schema: object.source.schema, table: object.table });
  const masks = masksOf(withLoadedNames(object, lastLoad)) ?? {};
  const loaded = lastLoad?.columns.map(({ name }) => name).filter((name) => Object.hasOwn(masks, name)) ?? [];
  refuseOtherMasks(object, loaded, lastLoad?.masks, masks);
}
