import { displayName } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';
import { tablesUnderOtherNaming } from '../../catalog/model/target-names';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import { LEVELS, type Level, type LevelSettings } from '../../protocol/levels';
import { PER_OBJECT, storable } from '../target/sql';
import { readControl, type Control } from './control';

/** What the target knows of an object's level. */
export interface Standing {
  object: CatalogObject;
  /** Absent for an object that was never loaded. */
  recorded?: Level;
  /** The default that its source was first loaded under. */
  sourceDefault?: Level;
  /** Whether the control schema has rows for it and its source. */
  enrolled: boolean;
}

export function isLower(level: Level, than: Level): boolean {
  return LEVELS.indexOf(level) < LEVELS.indexOf(than);
}

/** The level that the catalog asks for. A default is for sources never loaded, so changing it moves nothing. */
export function wantedLevel({ object, recorded, sourceDefault }: Standing, fallback = object.level): Level {
  if (!object.levelIsDefault) return object.level;
  const first = sourceDefault ?? fallback;
  if (!recorded) return first;
  const [low, high] = isLower(first, fallback) ? [first, fallback] : [fallback, first];
  if (isLower(recorded, low)) return low;
  return isLower(high, recorded) ? high : recorded;
}

export function levelInForce(standing: Standing): Level {
  return standing.recorded ?? wantedLevel(standing);
}

/** Reads only, from a target that has a state. */
export async function levelsInForce(session: Session, objects: CatalogObject[]): Promise<Map<string, Level>> {
  const standings = await readStandings(session, await readControl(session), objects);
  return new Map(standings.map((standing) => [standing.object.name, levelInForce(standing)]));
}

/** A table that a load filled makes its object managed, also where no level was ever recorded. */
export async function readStandings(session: Session, control: Control, objects: CatalogObject[]): Promise<Standing[]> {
  const records = await readRecords(session, control);
  const { rows } = await session.query(
    `select target_schema, target_table, last_load ->> 'object' as object from _tidemark.tables where last_load is not null`,
  );
  const filled = new Set(rows.map((row) => JSON.stringify([row.target_schema, row.target_table, row.object])));
  const unrecorded = new Set(objects.map(({ source }) => source.name).filter((name) => !records.has(name)));
  const loaded = await sourcesLoaded(session, [...unrecorded]);
  return objects.map((object) => {
    const { name, source, table, metadata } = object;
    const hasTable = [table, ...tablesUnderOtherNaming(object)].some((it) =>
      filled.has(JSON.stringify([source.schema, it, displayName('', metadata)])),
    );
    return {
      object,
      recorded: records.get(name) ?? (hasTable ? 'managed' : undefined),
      sourceDefault: records.get(source.name) ?? (loaded.has(source.name) ? 'managed' : undefined),
      enrolled: records.has(name) && records.has(source.name),
    };
  });
}

/** For a load that holds its table's lock: a change of level can have committed while it waited. */
export async function confirmLevel(session: Session, object: string, level: Level): Promise<void> {
  if ((await readControl(session)).version === 0) return;
  const { rows } = await session.query(
    `select level from _tidemark_control.levels where subject = $1 and level <> $2`,
    [object, level],
    PER_OBJECT,
  );
  if (rows[0]) throw new Failure(`It was made ${rows[0].level} while this run was under way. Run the load again.`);
}

async function readRecords(session: Session, { version }: Control): Promise<Map<string, Level>> {
  if (version === 0) return new Map();
  const { rows } = await session.query<{ subject: string; level: Level }>(
    'select subject, level from _tidemark_control.levels',
  );
  return new Map(rows.map(({ subject, level }) => [subject, level]));
}

async function sourcesLoaded(session: Session, sources: string[]): Promise<Set<string>> {
  if (sources.length === 0) return new Set();
  const { rows } = await session.query<{ source: string }>(
    `select source from jsonb_array_elements_text($1) as wanted (source) where exists (
       select from _tidemark.outcomes where kind = 'load' and last_success is not null and starts_with(name, source || '.'))`,
    [JSON.stringify(sources)],
  );
  return new Set(rows.map(({ source }) => source));
}

export interface FirstLevel {
  /** An object's full name, or a source's name. */
  subject: string;
  level: Level;
  /** With one, a lower level is audited. */
  reason?: string;
}

/** Records the levels of subjects that have none yet, which any loading login may. */
export async function enrol(session: Session, levels: FirstLevel[]): Promise<void> {
  if (levels.length === 0) return;
  await session.query(
    `select _tidemark_control.enrol(subject, level, reason)
     from jsonb_to_recordset($1) as given (subject text, level text, reason text)`,
    [JSON.stringify(levels)],
  );
}

export async function recordMove(
  session: Session,
  move: { name: string; from: Level; to: Level },
  reason: string | undefined,
): Promise<void> {
  await session.query('select _tidemark_control.change_level($1, $2, $3, $4)', [
    move.name,
    move.from,
    move.to,
    reason === undefined ? null : storable(reason),
  ]);
}

/** The level settings that the target records. */
export type Locks = Pick<LevelSettings, 'lockToManaged' | 'lockDefault' | 'default'>;

export async function readLocks(session: Session, { version }: Control): Promise<Locks> {
  if (version === 0) return { lockToManaged: true, lockDefault: false, default: 'managed' };
  const { rows } = await session.query<{ locks: string }>(
    `select json_object_agg(name, case name when 'default' then to_json(value) else value::json end) as locks
     from _tidemark_control.settings`,
  );
  return JSON.parse(rows[0]?.locks ?? '') as Locks;
}

export function refuseRelocking(recorded: Locks, wanted: Locks): void {
  if (recorded.lockToManaged || !wanted.lockToManaged) return;
  throw new Failure(
    'Lower levels were unlocked in this target, which cannot be undone, so it cannot be locked to managed again. ' +
      'Keep "lockToManaged: false" under settings.levels.',
  );
}

/** Audits each one that differs from the record. */
export async function recordLocks(session: Session, locks: Locks, reason: string | null): Promise<void> {
  for (const name of ['lockToManaged', 'default', 'lockDefault'] as const) {
    await session.query('select _tidemark_control.change_setting($1, $2, $3)', [name, String(locks[name]), reason]);
  }
}
