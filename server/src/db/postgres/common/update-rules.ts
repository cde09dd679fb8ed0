import { groupBy } from '../../../common/group-by';
import { alwaysRefuses, stampedIn, type UpdateRules } from '../../common/updates';
import { resultOf, type Connection } from './connection';
import { BUILT_INS_ONLY } from './settings';

interface Trigger {
  schema: string;
  object: string;
  name: string;
  routine: string;
  body: string;
  argument: string;
}

// Enabled, BEFORE UPDATE of any column, FOR EACH ROW, and on no condition but that the row changes.
const TRIGGERS = `select n.nspname as schema, c.relname as object, tgname as name, proname as routine,
    case when lanname = 'plpgsql' then prosrc else '' end as body, split_part(encode(tgargs, 'escape'), '\\000', 1) as argument
  from pg_trigger t join pg_class c on c.oid = tgrelid join pg_namespace n on n.oid = c.relnamespace
    join pg_proc p on p.oid = tgfoid join pg_language l on l.oid = prolang
  where not tgisinternal and tgenabled in ('O', 'A') and tgtype & 19 = 19 and tgattr::text = ''
    and (tgqual is null or pg_get_triggerdef(t.oid) ~ 'WHEN \\(\\((old|new)\\.\\* IS DISTINCT FROM (old|new)\\.\\*\\)\\) EXECUTE')
  order by tgname`;

/** Call it inside a read-only transaction. */
export async function describeUpdateRules(connection: Connection): Promise<UpdateRules[]> {
  await connection.runAll(`set local search_path = ${BUILT_INS_ONLY}`);
  const { rows } = resultOf<Trigger>(await connection.run(TRIGGERS));
  return [...groupBy(rows, ({ schema, object }) => JSON.stringify([schema, object])).values()].flatMap((triggers) => {
    const refusing = triggers.find(({ body }) => alwaysRefuses(body));
    const stamps = triggers.flatMap(({ name, routine, body, argument }) =>
      (routine === 'moddatetime' ? [argument] : stampedIn(body)).map((field) => ({ field, by: `the trigger ${name}` })),
    );
    const refusedBy = refusing && `the trigger ${refusing.name}`;
    return triggers.slice(0, 1).map(({ schema, object }) => ({ schema, name: object, stamps, refusedBy }));
  });
}
