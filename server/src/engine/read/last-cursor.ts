import type { CatalogObject } from '../../catalog/model/model';
import { mayBeManaged } from '../../catalog/sources/levels';
import { databaseExists } from '../../db/connect';
import type { Run } from '../runtime/run';

/** It only spares a scan, so a target that can't tell leaves everything to be scanned. */
export async function lastCursorOf(
  run: Run,
  object: CatalogObject,
  part: 'cursor' | 'inferred',
): Promise<string | undefined> {
  const { source, table, loadStrategy } = object;
  if (loadStrategy === 'full' || (part === 'inferred' && !mayBeManaged(object))) return undefined;
  try {
    if (!(await databaseExists(run.project.target()))) return undefined;
    const session = await run.recorder();
    const { rows } = await session.query(
      `select last_load ->> $3::text as part from _tidemark.tables
       where target_schema = $1 and target_table = $2 and ($3 = 'cursor' or watermark is not null)`,
      [source.schema, table, part],
    );
    return rows[0]?.part ?? undefined;
  } catch {
    // The load itself says what is wrong with the target.
    return undefined;
  }
}
