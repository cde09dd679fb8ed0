import type { CatalogObject } from '../../catalog/model/model';
import { sourceColumn, withSourceNames } from '../../catalog/model/target-names';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import { bySourceName, masksOf, remaskedColumns } from '../masks/stored-masks';
import type { Project } from '../runtime/project';
import { fieldsByColumn } from '../state/held-columns';
import { readProfiledMasks } from '../state/profiles';
import { readTableState } from '../state/tables';
import { withStoredFields } from './enabled-fields';

/** For those who show a stored profile or sample, at any level. */
export async function refuseUnmaskedProfile(session: Session, project: Project, object: CatalogObject): Promise<void> {
  const name = { schema: object.source.schema, table: object.table };
  const held = await readProfiledMasks(session, name);
  const masks = held && masksOf(withSourceNames(withStoredFields(project, object, held.fields)));
  if (!held || !masks) return;
  // A profile that was taken on request has the masks of its table.
  const last = held.masks ? null : (await readTableState(session, name)).lastLoad;
  const stored = held.masks ?? bySourceName(last?.masks, fieldsByColumn(last));
  const masked = held.fields.map(sourceColumn).filter((column) => Object.hasOwn(masks, column));
  const [column] = remaskedColumns(masked, stored, masks);
  if (column === undefined) return;
  throw new Failure(
    `The profile and the sample of ${object.name} are out of date, because the mask of "${column}" has changed.`,
    { detail: { code: 'load-needed', object: object.name } },
  );
}
