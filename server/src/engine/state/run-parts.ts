/** The plan and progress of a run that workers share: a batch's steps, or a step's objects. They go when it ends. */
import type { Session } from '../../db/common/session';
import type { ObjectProgress } from '../../protocol/runs';

/** An object's place: its unit's name, and that unit's number within its lane, of which `width` run at once. */
export interface Placement {
  unitName: string;
  lane: number;
  unit: number;
  width: number;
}

export async function recordParts(
  session: Session,
  runId: string,
  parts: ({ name: string } & Partial<Placement>)[],
): Promise<void> {
  await session.query(
    `insert into _tidemark.run_parts (run_id, name, position, unit_name, lane, unit, width)
     select $1, name, position, "unitName", lane, unit, width
     from jsonb_to_recordset($2) as given (name text, position int, "unitName" text, lane int, unit int, width int)
     on conflict do nothing`,
    [runId, JSON.stringify(parts.map((part, position) => ({ ...part, position })))],
  );
}

export async function readLanes(session: Session, runId: string): Promise<{ size: number; width: number }[]> {
  const { rows } = await session.query(
    `select max(unit) + 1 as size, max(width) as width from _tidemark.run_parts
     where run_id = $1 group by lane order by lane`,
    [runId],
  );
  return rows.map(({ size, width }) => ({ size: Number(size), width: Number(width) }));
}

/** Answers with nothing once all the unit's objects have ended. */
export async function unfinishedUnit(
  session: Session,
  runId: string,
  { lane, unit }: Pick<Placement, 'lane' | 'unit'>,
): Promise<{ name: string; objects: string[] } | undefined> {
  const { rows } = await session.query<{ name: string; unit_name: string }>(
    `select name, unit_name from _tidemark.run_parts p left join _tidemark.run_objects o using (run_id, name)
     where run_id = $1 and lane = $2 and unit = $3 and o.status is null order by position`,
    [runId, String(lane), String(unit)],
  );
  return rows[0] && { name: rows[0].unit_name, objects: rows.map(({ name }) => name) };
}

/** Gives the step the id of its run, unless it has one, and answers with that. */
export async function nameStepRun(session: Session, runId: string, step: string, id: string): Promise<string> {
  const { rows } = await session.query(
    `update _tidemark.run_parts set step_run_id = coalesce(step_run_id, $3), phase = 'reading'
     where run_id = $1 and name = $2 returning step_run_id`,
    [runId, step, id],
  );
  return rows[0]?.step_run_id ?? id;
}

export async function stepRunOf(session: Session, runId: string, step: string): Promise<string | undefined> {
  const sql = 'select step_run_id from _tidemark.run_parts where run_id = $1 and name = $2';
  return (await session.query(sql, [runId, step])).rows[0]?.step_run_id ?? undefined;
}

export async function recordPartProgress(session: Session, runId: string, progress: ObjectProgress[]): Promise<void> {
  await session.query(
    `update _tidemark.run_parts p set phase = given.phase, rows = given.rows, estimated_rows = given."estimatedRows"
     from jsonb_to_recordset($2) as given (name text, phase text, rows bigint, "estimatedRows" double precision)
     where p.run_id = $1 and p.name = given.name`,
    [runId, JSON.stringify(progress)],
  );
}

/** Of the parts that have not ended, in order. A step's rows are those of its objects. */
export async function readPartProgress(session: Session, runId: string): Promise<ObjectProgress[]> {
  const { rows } = await session.query<{ part: string }>(
    `select json_build_object('name', name, 'phase', phase, 'estimatedRows', estimated_rows, 'rows', rows + (
       select coalesce(sum(coalesce(ended.read, part.rows)), 0)
       from _tidemark.run_parts part left join _tidemark.run_objects ended using (run_id, name)
       where part.run_id = p.step_run_id)) as part
     from _tidemark.run_parts p left join _tidemark.run_objects o using (run_id, name)
     where run_id = $1 and o.status is null order by position`,
    [runId],
  );
  return rows.map(({ part }) => JSON.parse(part) as ObjectProgress);
}

export async function removeParts(session: Session, runId: string): Promise<void> {
  await session.query('delete from _tidemark.run_parts where run_id = $1', [runId]);
}
