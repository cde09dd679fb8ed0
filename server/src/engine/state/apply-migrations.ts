/** How both of Tidemark's schemas in a target keep their format's version. */
import type { Session } from '../../db/session';
import { Failure } from '../../protocol/failure';

type OwnSchema = '_tidemark' | '_tidemark_control';
type Migrations = readonly (readonly string[])[];

export function refuseNewerFormat(schema: OwnSchema, migrations: Migrations, version: number): void {
  if (version > migrations.length) {
    throw new Failure(
      `The target's ${schema} schema has format version ${version}, which is newer than this Tidemark knows ` +
        `(${migrations.length}). Upgrade Tidemark; nothing was changed.`,
    );
  }
}

/** Takes a schema that exists from `version` to the latest. The caller holds the schema's lock. */
export async function applyMigrations(
  session: Session,
  schema: OwnSchema,
  migrations: Migrations,
  version: number,
): Promise<void> {
  if (version === 0) {
    await session.query(
      `create table ${schema}.migrations (version integer primary key, applied_at timestamptz not null default now())`,
    );
  }
  for (const [index, statements] of migrations.entries()) {
    if (index < version) continue;
    for (const statement of statements) await session.query(statement);
    await session.query(`insert into ${schema}.migrations (version) values ($1)`, [String(index + 1)]);
  }
}
