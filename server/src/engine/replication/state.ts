import type { Session } from '../../db/session';
import { lockKey } from '../state/locks';
import type { Definition } from './definition';

export const REPLICATION_TABLES: string[] = [
  `create table _tidemark.replicas (
     id integer generated always as identity primary key,
     name text not null unique,
     active boolean not null default true,
     cleaned boolean not null default false,
     definition jsonb not null,
     relations regclass[] not null default '{}',
     highest text,
     queue_floor xid8 not null default '0',
     floor_epoch text
   )`,
  `create table _tidemark.merges (
     id bigint generated always as identity primary key,
     name text not null,
     run_id text not null,
     merged_at timestamptz not null,
     seconds numeric not null,
     read bigint not null,
     inserted bigint not null,
     updated bigint not null,
     deleted bigint not null,
     rejected bigint not null,
     highest text
   )`,
  `create index on _tidemark.merges (name, id)`,
];

/** What the target records of one replicated table. It outlives a deactivation, as do the deleted keys' versions. */
export interface Deployment {
  id: number;
  name: string;
  active: boolean;
  /** Clean-up or somebody else has removed rows from staging, which is therefore no longer the whole history. */
  cleaned: boolean;
  definition: Definition;
}

export async function readDeployment(session: Session, name: string): Promise<Deployment | undefined> {
  const { rows } = await session.query<{ found: string }>(
    `select json_build_object('id', id, 'name', name, 'active', active, 'cleaned', cleaned, 'definition', definition)
       as found from _tidemark.replicas where name = $1`,
    [name],
  );
  return rows[0] && (JSON.parse(rows[0].found) as Deployment);
}

/** Held by whatever merges, changes or cleans up after the table. Writers to staging never take it. */
export function replicaLock(name: string): string {
  return lockKey('replica', name);
}

const PRIVATE_OBJECTS = [
  'queue',
  'tombstones',
  'partials',
  'capture',
  'arrivals',
  'inserts',
  'deletes',
  'ties',
] as const;

/** The bookkeeping of one deployment, named by its number so that no setting moves it. */
export function privateNames(id: number): Record<(typeof PRIVATE_OBJECTS)[number], string> {
  const names = PRIVATE_OBJECTS.map((kind) => [kind, `_tidemark.${kind}_${id}`]);
  return Object.fromEntries(names) as ReturnType<typeof privateNames>;
}

/** The sequences by which a merge counts what its one statement does. */
export function countersOf(id: number): string[] {
  const { inserts, deletes, ties } = privateNames(id);
  return [inserts, deletes, ties];
}

export async function countWaiting(session: Session, deployment: Deployment): Promise<number> {
  const { rows } = await session.query(`select count(*) as waiting from ${privateNames(deployment.id).queue}`);
  return Number(rows[0]?.waiting);
}
