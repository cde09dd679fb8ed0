import { targetName } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import { masksOf, remaskedColumns } from '../masks/stored-masks';
import type { Project } from '../runtime/project';
import { readProfiledMasks } from '../state/profiles';
import { readTableState } from '../state/tables';
import { withStoredFields } from './enabled-fields';

/** For those who show a stored profile or sample, at any level. */
export async function refuseUnmaskedProfile(session: Session, project: Project, object: CatalogObject): Promise<void> {
  const name = { schema: object.source.schema, table: object.table };
  const held = await readProfiledMasks(session, name);
  const masks = held && masksOf(withStoredFields(project, object, held.fields));
  if (!held || !masks) return;
  // A profile that was taken on request has the masks of its table.
  const stored = held.masks ?? (await readTableState(session, name)).lastLoad?.masks;
  const masked = held.fields.map(targetName).filter((column) => Object.hasOwn(masks, column));
  const [column] = remaskedColumns(masked, stored, masks);
  if (column === undefined) return;
  throw new Failure(
    `The profile and the sample of ${object.name} are out of date, because the mask of "${column}" has changed.`,
    { detail: { code: 'load-needed', object: object.name } },
  );
}
