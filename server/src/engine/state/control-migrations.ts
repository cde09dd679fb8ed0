/** Whether the login may change levels and locks. */
export const MAY_CHANGE = `coalesce(
  (select pg_has_role(session_user, oid, 'member') from pg_roles where rolname = 'tidemark_admin'), true)`;

/** A function that runs with its owner's rights. Every login may call it, so it starts by checking who does. */
function guarded(signature: string, guard: 'require_loader' | 'require_member', body: string): string {
  return `create function _tidemark_control.${signature} returns void
    language plpgsql security definer set search_path = pg_catalog, pg_temp
    as $$ #variable_conflict use_column
    begin perform _tidemark_control.${guard}(); ${body} end $$`;
}

const AUDIT = 'insert into _tidemark_control.audit (subject, from_value, to_value, reason)';
const UNLOCKED = `exists (select from _tidemark_control.settings where name = 'lockToManaged' and value = 'false')`;

/** The history of the `_tidemark_control` schema, under the same rule as the state's: a released entry never changes. */
export const CONTROL_MIGRATIONS: readonly (readonly string[])[] = [
  [
    // A subject is an object, or a source with the default that it was first loaded under.
    `create table _tidemark_control.levels (
       subject text primary key,
       level text not null check (level in ('addressed', 'registered', 'managed'))
     )`,
    `create table _tidemark_control.settings (name text primary key, value text not null)`,
    `insert into _tidemark_control.settings
     values ('lockToManaged', 'true'), ('lockDefault', 'false'), ('default', 'managed')`,
    `create table _tidemark_control.promotions (
       object text not null,
       run_id text not null,
       target_schema text not null,
       target_table text not null,
       level text not null,
       who text not null default session_user,
       primary key (object, run_id)
     )`,
    `create table _tidemark_control.audit (
       id bigint generated always as identity primary key,
       at timestamptz not null default clock_timestamp(),
       who text not null default session_user,
       subject text not null,
       from_value text,
       to_value text not null,
       reason text
     )`,
    // Without this schema, every load was of a managed object.
    `insert into _tidemark_control.levels
     select distinct name, 'managed' from _tidemark.run_objects join _tidemark.runs r using (run_id)
     where r.kind = 'load' and run_objects.status = 'succeeded'`,
    `create function _tidemark_control.refuse() returns trigger language plpgsql set search_path = pg_catalog, pg_temp
     as $$ begin raise insufficient_privilege using message = tg_argv[0]; end $$`,
    `create trigger append_only before update or delete or truncate on _tidemark_control.audit
     execute function _tidemark_control.refuse('The audit log is append-only.')`,
    `create trigger stays_unlocked before update or delete on _tidemark_control.settings
     for each row when (old.name = 'lockToManaged' and old.value = 'false')
     execute function _tidemark_control.refuse('The unlock of lower levels cannot be undone.')`,
    `create function _tidemark_control.require_loader() returns void
     language plpgsql set search_path = pg_catalog, pg_temp as $$ begin
       if not has_schema_privilege(session_user, '_tidemark', 'usage') then
         raise insufficient_privilege using message = 'Only a login that may use the schema _tidemark may do this.';
       end if;
     end $$`,
    `create function _tidemark_control.require_member() returns void
     language plpgsql set search_path = pg_catalog, pg_temp as $$ begin
       perform _tidemark_control.require_loader();
       if not ${MAY_CHANGE} then
         raise insufficient_privilege using message = 'Only a member of tidemark_admin may change levels or locks.';
       end if;
     end $$`,
    guarded(
      'change_setting(name text, value text, reason text)',
      'require_member',
      `${AUDIT} select s.name, s.value, $2, $3 from _tidemark_control.settings s where s.name = $1 and s.value <> $2;
       update _tidemark_control.settings s set value = $2 where s.name = $1 and s.value <> $2;`,
    ),
    guarded(
      'change_level(object text, from_level text, to_level text, reason text)',
      'require_member',
      `if $3 <> 'managed' and not ${UNLOCKED} then raise 'Lower levels are locked.'; end if;
       ${AUDIT} values ($1, coalesce((select level from _tidemark_control.levels where subject = $1), $2), $3, $4);
       insert into _tidemark_control.levels values ($1, $3) on conflict (subject) do update set level = $3;`,
    ),
    guarded(
      'enrol(name text, first_level text, reason text)',
      'require_loader',
      `if $2 <> 'managed' and not ${UNLOCKED} then raise 'Lower levels are locked.'; end if;
       if $2 <> 'managed' and not ${MAY_CHANGE} and (
         select bool_and(s.value = 'true') filter (where s.name = 'lockDefault')
           and bool_and(s.value <> $2) filter (where s.name = 'default')
         from _tidemark_control.settings s) then raise 'Only the default level may be used.'; end if;
       insert into _tidemark_control.levels values ($1, $2) on conflict do nothing;
       if found and $2 <> 'managed' and $3 is not null then ${AUDIT} values ($1, null, $2, $3); end if;`,
    ),
    guarded(
      'begin_promotion(name text, run text, schema_name text, table_name text, reason text)',
      'require_loader',
      `with begun as (
         insert into _tidemark_control.promotions (object, run_id, target_schema, target_table, level)
         select $1, $2, $3, $4, level from _tidemark_control.levels where subject = $1 and level <> 'managed'
         returning level)
       ${AUDIT} select $1, level, 'managed', $5 from begun;
       if not found then raise '% is not recorded at a lower level.', $1; end if;`,
    ),
    guarded(
      'end_promotion(name text, run text, reason text)',
      'require_loader',
      `with ended as (delete from _tidemark_control.promotions where object = $1 and run_id = $2 returning level)
       ${AUDIT} select $1, 'managed', level, $3 from ended;`,
    ),
    'grant usage on schema _tidemark_control to public',
    'grant execute on all functions in schema _tidemark_control to public',
    'grant select on all tables in schema _tidemark_control to public',
  ],
];
