/** Finds, moves and drops a deployment's four objects, and never anybody else's. */
import type { ReplicaKind } from '../../../catalog/model/replication';
import { DatabaseFailure } from '../../../db/common/database-failure';
import type { NameInSchema } from '../../../db/common/metadata';
import type { Session } from '../../../db/common/session';
import { Failure } from '../../../protocol/failure';
import { quoteName } from '../../../sql/quote';
import type { Script } from '../../target/script';
import { labelOf, nameOf, type Definition } from './definition';
import { countersOf, privateNames, type Deployment } from './state';
import { taskMark } from './task';

export type Places = Partial<Record<ReplicaKind, NameInSchema>>;

/** In the order in which they can be dropped. */
export const KINDS = ['task', 'view', 'stream', 'table'] as const;
const SQL_KINDS = { task: 'procedure', view: 'view', stream: 'view', table: 'table' } as const;
/** The order of `_tidemark.replicas.relations`. */
const RELATIONS = ['table', 'view', 'stream'] as const;

/** Where the deployment's objects are now. One that merely has the name of a dropped one is not among them. */
export async function findObjects(session: Session, id: number): Promise<Places> {
  const { rows } = await session.query<NameInSchema & { kind: ReplicaKind }>(
    `select ($2::text[])[position] as kind, nspname as schema, relname as name
     from _tidemark.replicas r, unnest(r.relations) with ordinality as own (relation, position)
     join pg_class c on c.oid = relation join pg_namespace n on n.oid = relnamespace where r.id = $1
     union all
     select 'task', nspname, proname from pg_proc join pg_namespace n on n.oid = pronamespace
     where prokind = 'p' and pronargs = 0 and strpos(prosrc, $3) > 0`,
    [String(id), `{${RELATIONS.join(',')}}`, taskMark(id)],
  );
  return Object.fromEntries(rows.map(({ kind, ...place }) => [kind, place]));
}

export async function saveDefinition(session: Session, id: number, definition: Definition): Promise<void> {
  await session.query(
    `update _tidemark.replicas set active = true, definition = $2,
       relations = array[to_regclass($3), to_regclass($4), to_regclass($5)] where id = $1`,
    [String(id), JSON.stringify(definition), ...RELATIONS.map((kind) => nameOf(definition.objects[kind]))],
  );
}

/** The triggers that fill the queue, each with the distinct `tgenabled` of it and of its copies on partitions. */
export async function findTriggers(
  session: Session,
  id: number,
): Promise<(NameInSchema & { trigger: string; modes: string })[]> {
  const { rows } = await session.query<NameInSchema & { trigger: string; modes: string }>(
    `select tgname as trigger, nspname as schema, relname as name, (
       select string_agg(distinct copy.tgenabled::text, '') from pg_trigger copy
       where copy.tgfoid = own.tgfoid and copy.tgname = own.tgname) as modes
     from pg_trigger own join pg_class c on c.oid = tgrelid join pg_namespace n on n.oid = relnamespace
     where tgfoid = to_regproc($1) and tgparentid = 0`,
    [privateNames(id).capture],
  );
  return rows;
}

export function samePlace(a: NameInSchema | undefined, b: NameInSchema): boolean {
  return a?.schema === b.schema && a.name === b.name;
}

/** Brings the objects that exist to the names that `wanted` gives them, and makes sure that the others' are free. */
export async function placeObjects(script: Script, found: Places, wanted: Definition): Promise<void> {
  for (const kind of KINDS) {
    const [from, to] = [found[kind], wanted.objects[kind]];
    if (samePlace(from, to)) continue;
    await refuseTaken(script, kind, to);
    if (!from) continue;
    if (from.schema !== to.schema) await script.run(`alter ${objectOf(kind, from)} set schema ${quoteName(to.schema)}`);
    const moved = objectOf(kind, { schema: to.schema, name: from.name });
    if (from.name !== to.name) await script.run(`alter ${moved} rename to ${quoteName(to.name)}`);
  }
}

async function refuseTaken(script: Script, kind: ReplicaKind, place: NameInSchema): Promise<void> {
  const holders =
    kind === 'task'
      ? 'pg_proc join pg_namespace n on n.oid = pronamespace where pronargs = 0 and proname = $2'
      : 'pg_class join pg_namespace n on n.oid = relnamespace where relname = $2';
  if (!(await script.ask(`select from ${holders} and nspname = $1`, [place.schema, place.name]))) return;
  throw new Failure(
    `${labelOf(place)} already exists, and is not this table's ${kind}. Rename or drop it, or choose another name ` +
      'with "suffixes" or "schemas". Nothing was changed.',
  );
}

async function dropObject(script: Script, kind: ReplicaKind, place: NameInSchema): Promise<void> {
  try {
    await script.run(`drop ${objectOf(kind, place)}`);
  } catch (error) {
    if (!(error instanceof DatabaseFailure) || error.code !== '2BP01') throw error;
    const detail = error.cause instanceof Error && 'detail' in error.cause ? ` (${String(error.cause.detail)})` : '';
    throw new Failure(
      `${labelOf(place)} has to be dropped for this change, but other objects depend on it${detail}. Drop those, ` +
        'merge, and create them again. Nothing was changed.',
      { cause: error },
    );
  }
}

export async function dropTriggers(script: Script, id: number): Promise<void> {
  for (const found of await findTriggers(script.session, id)) {
    await script.run(`drop trigger ${quoteName(found.trigger)} on ${nameOf(found)}`);
  }
}

/** The tombstones and the partial records stay, because a backup of the merge table does not hold them. */
export async function dropObjects(script: Script, { id }: Deployment): Promise<void> {
  const { queue, bulks, capture } = privateNames(id);
  const found = await findObjects(script.session, id);
  await dropTriggers(script, id);
  for (const kind of KINDS) if (found[kind]) await dropObject(script, kind, found[kind]);
  await script.run(`drop function ${capture}()`);
  await script.run(`drop table ${queue}, ${bulks}`);
  await script.run(`drop sequence ${countersOf(id).join(', ')}`);
  await script.session.query(`update _tidemark.replicas set active = false, relations = '{}' where id = $1`, [`${id}`]);
}

function objectOf(kind: ReplicaKind, place: NameInSchema): string {
  return `${SQL_KINDS[kind]} ${nameOf(place)}${kind === 'task' ? '()' : ''}`;
}
