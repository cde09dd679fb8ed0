import { openSession } from '../../../db/connect';
import type { CatalogChange } from '../../../protocol/edits';
import { Failure } from '../../../protocol/failure';
import type { AuditReport, LevelRequests } from '../../../protocol/levels';
import type { JobContext } from '../../runtime/context';
import { planCatalogEdit } from '../../runtime/edit-catalog';
import { Project } from '../../runtime/project';
import { NOT_A_MEMBER, prepareControl } from '../../state/control';
import { readLocks, recordLocks, refuseRelocking } from '../../state/levels';
import { prepareTarget } from '../../state/schema';
import { readAudit } from './audit';

export async function levelSettings(
  request: LevelRequests['levelSettings'],
  context: JobContext,
): Promise<AuditReport> {
  const project = await Project.open(context);
  const settings = { ...project.catalog.levels, ...request.settings };
  if (!(settings.sampleProbability >= 0 && settings.sampleProbability <= 1)) {
    throw new Failure('The sample probability is a fraction. Give a number from 0 to 1.');
  }
  if (settings.lockToManaged && settings.default !== 'managed') {
    throw new Failure(
      `The default cannot be ${settings.default} while levels are locked to managed. Unlock them first.`,
    );
  }
  const changes = Object.entries(request.settings).map(([name, value]): CatalogChange => ({
    kind: 'key',
    path: ['settings', 'levels', name],
    value: typeof value === 'number' ? String(value) : value,
  }));
  const edit = await planCatalogEdit(project, project.analysis, changes);
  const session = await openSession(project.target(), { signal: context.signal, create: 'yes' });
  try {
    await session.transaction(async () => {
      await prepareTarget(session, []);
      const control = await prepareControl(session);
      const recorded = await readLocks(session, control);
      refuseRelocking(recorded, settings);
      if (Object.keys(request.settings).some((name) => name !== 'sampleProbability')) {
        if (!control.mayChange) throw new Failure(`${NOT_A_MEMBER} Ask a member to make this change.`);
        const unlocks = request.settings.lockToManaged === false;
        await recordLocks(
          session,
          { ...settings, lockToManaged: recorded.lockToManaged && !unlocks },
          request.reason ?? null,
        );
      }
      await edit.write();
    });
    return await readAudit(session, project);
  } finally {
    await session.close();
  }
}
