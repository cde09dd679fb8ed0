import type { Catalog, CatalogObject } from '../../catalog/model/model';
import { levelRefusal } from '../../catalog/sources/levels';
import type { Session } from '../../db/common/session';
import type { Explained } from '../../protocol/failure';
import type { Level } from '../../protocol/levels';
import { NOT_A_MEMBER, prepareControl, readControl, type Control } from './control';
import {
  enrol,
  isLower,
  readLocks,
  readStandings,
  recordLocks,
  recordMove,
  refuseRelocking,
  wantedLevel,
  type FirstLevel,
  type Locks,
  type Standing,
} from './levels';

export interface Settled {
  level: Level;
  /** Why the object cannot be worked on by this login. */
  refusal?: string;
  /** Why the lower level that the catalog asks for is not applied. */
  pendingDemotion?: Explained;
}

const TYPED = 'Changed in the catalog file';
export const MISOWNED =
  'The role tidemark_admin does not own the schema _tidemark_control yet, so its present owner can still alter it. ' +
  "Run a load as a superuser, or as a member who has that owner's rights.";

/**
 * Brings the target's records in line with the catalog as far as that removes nothing, within the caller's
 * transaction, and answers with each object's level in force.
 */
export async function settleLevels(
  session: Session,
  { levels: settings }: Catalog,
  objects: CatalogObject[],
  notify?: (message: string) => void,
): Promise<Map<string, Settled>> {
  if (settings.lockToManaged && !settings.lockDefault && (await readControl(session)).version === 0) {
    return new Map(objects.map(({ name }) => [name, { level: 'managed' }]));
  }
  const control = await prepareControl(session);
  if (control.misowned) notify?.(MISOWNED);
  let locks = await readLocks(session, control);
  refuseRelocking(locks, settings);
  const standings = await readStandings(session, control, objects);
  if (control.mayChange) {
    const usesLower = standings.some((standing) => wantedLevel(standing) !== 'managed');
    locks = { ...settings, lockToManaged: locks.lockToManaged && !usesLower };
    await recordLocks(session, locks, TYPED);
  } else if (locks.default !== settings.default || locks.lockDefault !== settings.lockDefault) {
    notify?.(
      `The catalog's "default" and "lockDefault" differ from the target's, and were not applied. ${NOT_A_MEMBER}`,
    );
  }

  const settled = new Map<string, Settled>();
  const firsts: FirstLevel[] = [];
  for (const standing of standings) {
    const { object, recorded, enrolled } = standing;
    const outcome = decide(standing, control, { ...settings, ...locks });
    settled.set(object.name, outcome);
    if (outcome.refusal) continue;
    if (!enrolled)
      firsts.push(sourceLevel(standing, locks), { subject: object.name, level: outcome.level, reason: 'First load' });
    if (recorded && recorded !== outcome.level)
      await recordMove(session, { name: object.name, from: recorded, to: outcome.level }, TYPED);
  }
  if (control.version > 0) await enrol(session, firsts);
  return settled;
}

/** What the object's source keeps as its default from now on. */
export function sourceLevel({ object, sourceDefault }: Standing, locks: Locks): FirstLevel {
  return { subject: object.source.name, level: sourceDefault ?? (locks.lockToManaged ? 'managed' : locks.default) };
}

function decide(standing: Standing, { mayChange }: Control, inForce: Catalog['levels']): Settled {
  const { object, recorded } = standing;
  // A default that a member has yet to unlock must not turn into a full copy.
  const wanted = wantedLevel(standing, inForce.lockToManaged ? object.level : inForce.default);
  if (!recorded) {
    const isRefused = !mayChange && levelRefusal(inForce, wanted) !== undefined;
    const refusal = `The target's locks do not allow the level ${wanted}. ${NOT_A_MEMBER} Have a member run this load once.`;
    return isRefused ? { level: wanted, refusal } : { level: wanted };
  }
  if (isLower(wanted, recorded)) {
    const pendingDemotion: Explained = {
      message: `The catalog makes it ${wanted}, but it is ${recorded} in the target, and a demotion removes data. Put the level back, or apply it.`,
      failure: { code: 'level-change-needed', object: object.name, level: wanted },
    };
    return { level: recorded, pendingDemotion };
  }
  if (wanted === recorded || mayChange) return { level: wanted };
  const refusal = `The catalog makes it ${wanted}, but it is ${recorded} in the target. ${NOT_A_MEMBER} Have a member load it once, or put the level back.`;
  return { level: recorded, refusal };
}
