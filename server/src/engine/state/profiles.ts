import type { Session, Value } from '../../db/common/session';
import type { Profile } from '../../protocol/levels';
import type { TableName } from '../target/inspect-table';
import { PER_OBJECT } from '../target/sql';
import type { StoredMasks } from './tables';

const OF_TABLE = 'target_schema = $1 and target_table = $2';

const HELD_FIELDS = `array(select distinct field ->> 'name'
  from jsonb_array_elements((profile -> 'fields') || coalesce(sample_columns, '[]')) as field)`;

type StoredProfile = Profile & { masks?: StoredMasks };

export interface SampleColumn {
  name: string;
  type: string;
}

export interface NewSample {
  /** A digest of the settings that the profile and the sample were taken under. */
  basis: string;
  /** Digests of the names of the fields that were disabled. */
  excluded: string[];
  masks: StoredMasks;
  columns: SampleColumn[];
  /** A query for `(position, cells)`; absent when no sample is kept. */
  query?: string;
}

interface SamplePage extends Pick<NewSample, 'columns' | 'excluded'> {
  rows: Value[][];
}

export async function readProfile(session: Session, name: TableName): Promise<Profile | undefined> {
  const found = await readColumn(session, name, 'profile');
  if (!found) return undefined;
  const stored = JSON.parse(found) as StoredProfile;
  delete stored.masks;
  return stored;
}

/** The fields that a profile or its sample has, and the masks of the load that stored them, if it recorded those. */
export async function readProfiledMasks(
  session: Session,
  name: TableName,
): Promise<{ fields: string[]; masks?: StoredMasks } | undefined> {
  const { rows } = await session.query<{ found: string }>(
    `select json_strip_nulls(json_build_object('masks', profile -> 'masks', 'fields', ${HELD_FIELDS})) as found
     from _tidemark.profiles where ${OF_TABLE}`,
    [name.schema, name.table],
  );
  return rows[0] && (JSON.parse(rows[0].found) as { fields: string[]; masks?: StoredMasks });
}

/** The `excluded` of the load that stored the profile. */
export async function readExcluded(session: Session, name: TableName): Promise<string[]> {
  return JSON.parse((await readColumn(session, name, 'excluded')) ?? '[]') as string[];
}

export function readBasis(session: Session, name: TableName): Promise<Value> {
  return readColumn(session, name, 'basis');
}

/** The sample stays, and so does the record of its masks, less the columns that this profile has `otherwise`. */
export async function writeProfile(
  session: Session,
  name: TableName,
  profile: Profile,
  otherwise: string[] = [],
): Promise<void> {
  await session.query(
    `insert into _tidemark.profiles as kept (target_schema, target_table, profile) values ($1, $2, $3)
     on conflict (target_schema, target_table) do update
     set profile = excluded.profile || jsonb_strip_nulls(jsonb_build_object('masks',
       (kept.profile -> 'masks') - array(select jsonb_array_elements_text($4::jsonb))))`,
    [name.schema, name.table, JSON.stringify(profile), JSON.stringify(otherwise)],
  );
}

/** Adds both the profile and the sample, for a table that has neither. */
export async function addProfile(
  session: Session,
  name: TableName,
  profile: Profile,
  { basis, excluded, masks, columns, query }: NewSample,
): Promise<void> {
  const sample = query && `with sample as (insert into _tidemark.samples select $1, $2, * from (${query}) as drawn)`;
  await session.query(`${sample ?? ''} insert into _tidemark.profiles values ($1, $2, $3, $4, $5, $6)`, [
    name.schema,
    name.table,
    JSON.stringify({ ...profile, masks } satisfies StoredProfile),
    basis,
    sample ? JSON.stringify(columns) : null,
    JSON.stringify(excluded),
  ]);
}

/** One statement, so that the columns and the rows are of the same load. Undefined where no sample is kept. */
export async function readSample(
  session: Session,
  name: TableName,
  page: { offset: number; limit: number },
): Promise<SamplePage | undefined> {
  const { rows } = await session.query<{ page: string }>(
    `select json_build_object('columns', sample_columns, 'excluded', coalesce(excluded, '[]'), 'rows', array(
       select cells from _tidemark.samples where ${OF_TABLE} order by position offset $3 limit $4)) as page
     from _tidemark.profiles where ${OF_TABLE} and sample_columns is not null`,
    [name.schema, name.table, String(page.offset), String(page.limit)],
  );
  return rows[0] && (JSON.parse(rows[0].page) as SamplePage);
}

/** For each profile, the fields that it or its sample has, and its `excluded`. */
export async function readProfiledFields(
  session: Session,
): Promise<(TableName & { fields: string[]; excluded: string[] })[]> {
  const { rows } = await session.query<{ entry: string }>(
    `select json_build_object('schema', target_schema, 'table', target_table, 'excluded', coalesce(excluded, '[]'),
       'fields', ${HELD_FIELDS}) as entry
     from _tidemark.profiles`,
  );
  return rows.map(({ entry }) => JSON.parse(entry) as TableName & { fields: string[]; excluded: string[] });
}

/** Opens its own transaction. What is left has no basis, so the next load takes it anew. */
export function removeProfiledFields(
  session: Session,
  name: TableName,
  fields: string[],
  digests: string[],
): Promise<void> {
  const given = [name.schema, name.table, JSON.stringify(fields)];
  const kept = (list: string, names = list): string =>
    `(select coalesce(jsonb_agg(item order by at), '[]') from jsonb_array_elements(${list}) with ordinality as items (item, at)
      where not $3::jsonb ? (${names} -> (at::integer - 1) ->> 'name'))`;
  return session.transaction(async () => {
    const locked = await session.query(`select from _tidemark.profiles where ${OF_TABLE} for update`, [
      name.schema,
      name.table,
    ]);
    // A load has just replaced it.
    if (locked.count === 0) return;
    const columns = `(select sample_columns from _tidemark.profiles where ${OF_TABLE})`;
    await session.query(`update _tidemark.samples set cells = ${kept('cells', columns)} where ${OF_TABLE}`, given);
    await session.query(
      `update _tidemark.profiles set basis = null, excluded = coalesce(excluded, '[]') || $4::jsonb,
         profile = jsonb_set(profile, '{fields}', ${kept(`(profile -> 'fields')`)}),
         sample_columns = case when sample_columns is not null then ${kept('sample_columns')} end
       where ${OF_TABLE}`,
      [...given, JSON.stringify(digests)],
    );
  });
}

/** Removes the sample too. */
export async function removeProfile(session: Session, name: TableName): Promise<void> {
  await session.query(
    `with sample as (delete from _tidemark.samples where ${OF_TABLE}) delete from _tidemark.profiles where ${OF_TABLE}`,
    [name.schema, name.table],
  );
}

/** What `removeProfile` would remove, a phrase each. */
export async function describeProfile(session: Session, name: TableName): Promise<string[]> {
  const { rows } = await session.query(
    `select (select count(*) from _tidemark.samples where ${OF_TABLE}) as sampled
     from _tidemark.profiles where ${OF_TABLE}`,
    [name.schema, name.table],
  );
  if (!rows[0]) return [];
  const sampled = Number(rows[0].sampled);
  const sample = `the sample (${sampled.toLocaleString('en')} ${sampled === 1 ? 'row' : 'rows'})`;
  return sampled > 0 ? ['the profile', sample] : ['the profile'];
}

async function readColumn(session: Session, name: TableName, column: 'profile' | 'basis' | 'excluded'): Promise<Value> {
  const { rows } = await session.query(
    `select ${column} from _tidemark.profiles where ${OF_TABLE}`,
    [name.schema, name.table],
    PER_OBJECT,
  );
  return rows[0]?.[column] ?? null;
}
