import type { CatalogObject } from '../../catalog/model/model';
import { databaseExists } from '../../db/connect';
import type { Run } from '../runtime/run';

/** It only spares the opening of files, so a target that can't tell leaves them all to be scanned. */
export async function lastCursorOf(
  run: Run,
  { source, table, loadStrategy }: CatalogObject,
): Promise<string | undefined> {
  if (loadStrategy === 'full') return undefined;
  try {
    if (!(await databaseExists(run.project.target()))) return undefined;
    const session = await run.recorder();
    const { rows } = await session.query(
      `select last_load ->> 'cursor' as cursor from _tidemark.tables
       where target_schema = $1 and target_table = $2`,
      [source.schema, table],
    );
    return rows[0]?.cursor ?? undefined;
  } catch {
    // The load itself says what is wrong with the target.
    return undefined;
  }
}
