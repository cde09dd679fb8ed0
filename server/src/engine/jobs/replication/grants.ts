import { quoteName } from '../../../sql/quote';
import type { Script } from '../../target/script';
import { nameOf, type Definition } from './definition';
import { countersOf, privateNames } from './state';

/** Gives a warehouse's role and login what the task needs, and takes the table's own objects from `former` ones. */
export async function grantRunners(
  script: Script,
  id: number,
  definition: Definition,
  former: string[],
): Promise<void> {
  const { queue, bulks, tombstones, partials } = privateNames(id);
  const counters = countersOf(id).join(', ');
  const { objects, runners, staging } = definition;
  const tables = `${nameOf(objects.table)}, ${queue}, ${bulks}, ${tombstones}, ${partials}`;
  const others = async (roles: string[]): Promise<string[]> => {
    const { rows } = await script.session.query<{ role: string }>(
      `select rolname as role from pg_roles where $1::jsonb ? rolname and rolname <> current_user`,
      [JSON.stringify(roles)],
    );
    return rows.map(({ role }) => quoteName(role));
  };
  for (const role of await others(former.filter((name) => !runners.includes(name)))) {
    await script.run(`revoke select, insert, update, delete on ${tables} from ${role}`);
    await script.run(`revoke all on sequence ${counters} from ${role}`);
  }
  const schemas = new Set(['_tidemark', staging.schema, objects.table.schema, objects.task.schema]);
  for (const role of await others(runners)) {
    await script.run(`grant usage on schema ${[...schemas].map(quoteName).join(', ')} to ${role}`);
    await script.run(`grant select, insert, update, delete on ${tables} to ${role}`);
    await script.run(`grant usage, update on sequence ${counters} to ${role}`);
    await script.run(`grant select, update (queue_floor, floor_epoch, highest) on _tidemark.replicas to ${role}`);
    await script.run(`grant select, insert on _tidemark.merges to ${role}`);
    await script.run(`grant insert on _tidemark.rejects to ${role}`);
  }
}
