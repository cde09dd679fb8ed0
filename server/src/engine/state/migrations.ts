import { REPLICATION_TABLES } from '../replication/state';
import { WORKSPACE_TABLES } from '../workspace/state';
import { CLEANED_ROWS_TABLES } from './cleaned-rows';
import { CONTROLLER_TABLES } from './controller-tables';
import { PROFILE_TABLES } from './profiles';
import { RUN_PART_TABLES } from './run-parts';

/**
 * The history of the `_tidemark` schema: entry n takes it from version n to n + 1. A released entry never changes;
 * a change is a new entry.
 */
export const MIGRATIONS: readonly (readonly string[])[] = [
  [
    `create table _tidemark.tables (
       target_schema text not null,
       target_table text not null,
       watermark text,
       newest text,
       last_load jsonb,
       primary key (target_schema, target_table)
     )`,
    `create table _tidemark.runs (
       run_id text primary key,
       kind text not null,
       status text not null,
       environment text not null,
       target text not null,
       started_at timestamptz not null,
       finished_at timestamptz,
       error text
     )`,
    `create index on _tidemark.runs (started_at)`,
    `create table _tidemark.run_objects (
       run_id text not null references _tidemark.runs,
       name text not null,
       target_table text,
       status text not null,
       read bigint not null,
       inserted bigint not null,
       updated bigint not null,
       deleted bigint not null,
       rejected bigint not null,
       seconds numeric,
       error text,
       warnings jsonb not null,
       primary key (run_id, name)
     )`,
  ],
  [
    `create table _tidemark.rejects (
       id bigint generated always as identity primary key,
       run_id text not null,
       object text not null,
       kind text not null,
       position text not null,
       field text,
       reason text not null,
       raw text not null,
       rejected_at timestamptz not null default now()
     )`,
    `create index on _tidemark.rejects (object, id)`,
  ],
  [...PROFILE_TABLES, `alter table _tidemark.run_objects add column details jsonb not null default '{}'`],
  [...REPLICATION_TABLES, ...CONTROLLER_TABLES, ...CLEANED_ROWS_TABLES],
  [
    ...WORKSPACE_TABLES,
    `alter table _tidemark.runs
       add column details jsonb not null default '{}',
       add column live jsonb,
       add column abort_requested boolean not null default false`,
    `create table _tidemark.batch_slots (
       batch text not null,
       schedule text not null,
       settled_until timestamptz not null,
       primary key (batch, schedule)
     )`,
  ],
  [`alter table _tidemark.cleaned_rows add column digests jsonb not null default '{}'`],
  ['alter table _tidemark.rejects add column held text', 'alter table _tidemark.profiles add column excluded jsonb'],
  RUN_PART_TABLES,
  [
    // A publication for all tables refuses updates and deletes in a table that has neither this nor a primary key.
    'alter table _tidemark.cleaned_rows replica identity full',
    `alter table _tidemark.merges
       add column ties bigint not null default 0,
       add column unfilled bigint not null default 0,
       add column first_reject text`,
  ],
];
