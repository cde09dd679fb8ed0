import { groupBy } from '../../common/group-by';
import type { Value } from '../common/session';
import { alwaysRefuses, stampedIn, type UpdateRules } from '../common/updates';
import type { Connection } from './connection';

const COLUMNS = `select table_name as object, column_name as field, extra as extra
  from information_schema.columns where table_schema = database()`;

// A login without the TRIGGER privilege is shown none, or none with its body.
const TRIGGERS = `select event_object_table as object, trigger_name as name, action_statement as body
  from information_schema.triggers
  where trigger_schema = database() and event_manipulation = 'UPDATE' and action_timing = 'BEFORE'`;

export async function describeUpdateRules(connection: Connection): Promise<UpdateRules[]> {
  const columns = await connection.run<{ object: string; field: string; extra: Value }>(COLUMNS);
  const triggers = groupBy(
    await connection.run<{ object: string; name: string; body: Value }>(TRIGGERS),
    ({ object }) => object,
  );
  return [...groupBy(columns, ({ object }) => object)].map(([name, fields]) => {
    const own = (triggers.get(name) ?? []).map(({ name: trigger, body }) => ({
      by: `the trigger ${trigger}`,
      stamped: stampedIn(body ?? '').map((field) => field.toLowerCase()),
      refuses: alwaysRefuses(body ?? ''),
    }));
    const stamps = fields.flatMap(({ field, extra }) => {
      if (/on update/i.test(extra ?? '')) return { field, by: 'its ON UPDATE clause' };
      return own.filter(({ stamped }) => stamped.includes(field.toLowerCase())).map(({ by }) => ({ field, by }));
    });
    return { name, stamps, refusedBy: own.find(({ refuses }) => refuses)?.by, skippedByCascades: true };
  });
}
