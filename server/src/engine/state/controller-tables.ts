/** A released migration: it never changes. `merge_marks` has what is still needed of statistics that were removed. */
export const CONTROLLER_TABLES: string[] = [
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
];
