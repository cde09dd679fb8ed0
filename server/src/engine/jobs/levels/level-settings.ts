import { openSession } from '../../../db/connect';
import type { CatalogChange } from '../../../protocol/edits';
import { Failure } from '../../../protocol/failure';
import type { AuditReport, Level, LevelRequests } from '../../../protocol/levels';
import type { JobContext } from '../../runtime/context';
import { planCatalogEdit } from '../../runtime/edit-catalog';
import { Project } from '../../runtime/project';
import { NOT_A_MEMBER, prepareControl } from '../../state/control';
import { readLocks, readStandings, recordLocks, refuseRelocking, wantedLevel, type Standing } from '../../state/levels';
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
      if (settings.lockDefault && (request.settings.lockDefault || request.settings.default)) {
        const enabled = [...project.analysis.objects.values()].flat().filter((object) => object.enabled);
        refuseOtherLevels(await readStandings(session, control, enabled), settings.default);
      }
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

const NAMED_OBJECTS = 5;

/** The lock would fail their next load. */
function refuseOtherLevels(standings: Standing[], level: Level): void {
  const others = standings.filter((standing) => wantedLevel(standing, level) !== level);
  if (others.length === 0) return;
  const named = others.slice(0, NAMED_OBJECTS).map((it) => `${it.object.name} is ${wantedLevel(it, level)}`);
  const rest = others.length > named.length ? `, and ${others.length - named.length} more differ` : '';
  throw new Failure(
    `The default level cannot be locked to ${level} while ${named.join(', ')}${rest}. Change those levels first.`,
  );
}
