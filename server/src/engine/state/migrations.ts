/**
 * The history of the `_tidemark` schema: each entry takes it to the version of its number. A released entry never changes;
 * a change is a new entry.
 */
export const MIGRATIONS: readonly (readonly string[])[] = [
  // 1: Loaded tables, and runs.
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
  // 2: Rejected rows.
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
  // 3: Profiles and samples.
  [
    `create table _tidemark.profiles (
     target_schema text not null,
     target_table text not null,
     profile jsonb not null,
     basis text,
     sample_columns jsonb,
     primary key (target_schema, target_table)
   )`,
    `create table _tidemark.samples (
     target_schema text not null,
     target_table text not null,
     position integer not null,
     cells jsonb not null,
     primary key (target_schema, target_table, position)
   )`,
    `alter table _tidemark.run_objects add column details jsonb not null default '{}'`,
  ],
  // 4: Replications. `merge_marks` has what is still needed of statistics that were removed.
  [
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
    `create table _tidemark.backups (
     id bigint generated always as identity primary key,
     name text not null,
     backup_schema text not null,
     backup_table text not null,
     made_at timestamptz not null,
     latest boolean not null default true
   )`,
    `create table _tidemark.merge_marks (
     name text not null,
     id bigint not null,
     merged_at timestamptz not null,
     highest text,
     primary key (name, id)
   )`,
    `create table _tidemark.cleaned_rows (
     target_schema text not null,
     target_table text not null,
     hash text collate "C" not null,
     identity jsonb not null,
     outdated boolean not null default false
   )`,
    `create index on _tidemark.cleaned_rows (target_schema, target_table, hash)`,
  ],
  // 5: Workspaces, batches and live progress.
  [
    `create table _tidemark.workspaces (
     name text primary key,
     created_at timestamptz not null default now()
   )`,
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
  // 6: Digests of the rows that a clean-up removed.
  [`alter table _tidemark.cleaned_rows add column digests jsonb not null default '{}'`],
  // 7: The fields that a reject or a profile holds.
  ['alter table _tidemark.rejects add column held text', 'alter table _tidemark.profiles add column excluded jsonb'],
  // 8: The parts of a run that workers share.
  [
    `create table _tidemark.run_parts (
     run_id text not null references _tidemark.runs on delete cascade,
     name text not null,
     position integer not null,
     unit_name text,
     lane integer,
     unit integer,
     width integer,
     step_run_id text,
     phase text not null default 'waiting',
     rows bigint not null default 0,
     estimated_rows double precision,
     primary key (run_id, name)
   )`,
    `create index on _tidemark.run_parts (run_id, lane, unit)`,
  ],
  // 9: Ties and rejects of a merge.
  [
    // A publication for all tables refuses updates and deletes in a table that has neither this nor a primary key.
    'alter table _tidemark.cleaned_rows replica identity full',
    `alter table _tidemark.merges
       add column ties bigint not null default 0,
       add column unfilled bigint not null default 0,
       add column first_reject text`,
  ],
];
