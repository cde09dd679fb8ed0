/** The workspace's prescript and hints, on the side that is written. */
import { hintSettings, type Hint } from '../../../db/common/hints';
import type { Session } from '../../../db/common/session';
import { pinStatement, TARGET_SETTINGS } from '../../../db/postgres/common/settings';
import { applyHints, runPrescript } from '../../../db/postgres/common/tuning';
import { quoteName } from '../../../sql/quote';

const SET_LOCALLY = 'select pg_catalog.set_config($1, $2, true)';

/** Its bare names are looked up in the schema that is being populated. */
export async function runSandboxPrescript(session: Session, schema: string, prescript: string): Promise<void> {
  await session.query(SET_LOCALLY, ['search_path', `${quoteName(schema)}, public`]);
  await runPrescript((sql) => session.query(sql), prescript);
  await session.query(pinStatement({ search_path: TARGET_SETTINGS.search_path ?? '' }));
}

/** Runs `work` under a table's settings, and then puts the earlier ones back. */
export async function withHints<T>(session: Session, hints: Hint[], work: () => Promise<T>): Promise<T> {
  const earlier: [string, string | null][] = [];
  for (const [name] of hintSettings(hints)) {
    const { rows } = await session.query('select pg_catalog.current_setting($1, true) as value', [name]);
    earlier.push([name, rows[0]?.value ?? null]);
  }
  await applyHints((sql) => session.query(sql), hints);
  const result = await work();
  for (const setting of earlier) await session.query(SET_LOCALLY, setting);
  return result;
}
