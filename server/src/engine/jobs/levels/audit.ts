import type { Session } from '../../../db/common/session';
import { withSession } from '../../../db/connect';
import type { AuditEntry, AuditReport, LevelRequests } from '../../../protocol/levels';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { readControl } from '../../state/control';
import { withExistingState } from '../../state/existing-state';
import { readLocks } from '../../state/levels';
import { isoTime } from '../../target/sql';

export async function audit({ limit }: LevelRequests['audit'], context: JobContext): Promise<AuditReport> {
  const project = await Project.open(context);
  const target = project.target();
  const report = await withExistingState(target, context.signal, (session) => readAudit(session, project, limit));
  if (report) return report;
  // A target that nothing was loaded into can still have the role.
  return withSession(target, { signal: context.signal, create: 'in-memory' }, (session) =>
    readAudit(session, project, limit),
  );
}

export async function readAudit(session: Session, project: Project, limit?: number): Promise<AuditReport> {
  const control = await readControl(session);
  return {
    ...project.place,
    unlocked: !(await readLocks(session, control)).lockToManaged,
    mayChange: control.mayChange,
    entries: control.version === 0 ? [] : await readEntries(session, limit),
  };
}

async function readEntries(session: Session, limit: number | undefined): Promise<AuditEntry[]> {
  const { rows } = await session.query<AuditEntry>(
    `select ${isoTime('at')} as at, who, subject, from_value as "from", to_value as "to", reason
     from _tidemark_control.audit order by id desc limit $1`,
    [limit === undefined ? null : String(limit)],
  );
  return rows;
}
