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
  // 10: What outlives the runs' history, and what `status`, notifications, readers and `prune` go by.
  [
    `create table _tidemark.outcomes (
       kind text not null,
       name text not null,
       status text not null,
       previous text,
       run_id text not null,
       started_at timestamptz not null,
       error text,
       last_success timestamptz,
       read bigint,
       rejected bigint,
       told_stale boolean not null default false,
       primary key (kind, name)
     )`,
    `with results as (
       select kind, name, o.status, run_id, started_at, finished_at, o.error, read, rejected
       from _tidemark.run_objects o join _tidemark.runs using (run_id)
       where kind <> 'batch' and o.status in ('succeeded', 'failed')
       union all
       select kind, details ->> 'batch', replace(status, 'aborted', 'failed'), run_id, started_at, finished_at, error, null, null
       from _tidemark.runs where kind = 'batch' and status <> 'running' and details ? 'batch'),
     latest as (select distinct on (kind, name) * from results order by kind, name, started_at desc),
     success as (
       select distinct on (kind, name) * from results where status = 'succeeded' order by kind, name, started_at desc)
     insert into _tidemark.outcomes (kind, name, status, run_id, started_at, error, last_success, read, rejected)
     select kind, name, l.status, l.run_id, l.started_at, l.error, coalesce(s.finished_at, s.started_at), s.read, s.rejected
     from latest l left join success s using (kind, name)`,
    `create table _tidemark.owners (
       target_schema text not null,
       target_table text not null,
       object text not null,
       in_metadata boolean not null default false,
       catalog jsonb,
       primary key (target_schema, target_table, object)
     )`,
    'create index on _tidemark.owners (target_schema, lower(object collate "C"))',
    `insert into _tidemark.owners (target_schema, target_table, object)
     select distinct t.target_schema, t.target_table, o.name
     from _tidemark.tables t join _tidemark.run_objects o on o.target_table = t.target_schema || '.' || t.target_table
     join _tidemark.runs r using (run_id) where r.kind = 'load'`,
    `create table _tidemark.readers (
       source text not null,
       target_schema text not null,
       role text not null,
       primary key (source, target_schema, role)
     )`,
    `create table _tidemark.expired_rejects (object text not null, digest text not null, primary key (object, digest))`,
    'alter table _tidemark.runs add column announced boolean not null default true',
    'alter table _tidemark.runs alter column announced set default false',
    `create table _tidemark.logs (
       reader text primary key,
       standing jsonb not null,
       measured_at timestamptz not null,
       told_stale boolean not null default false
     )`,
  ],
];
