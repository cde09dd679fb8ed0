import { createHash } from 'node:crypto';
import { DatabaseFailure } from '../../db/common/database-failure';
import type { Session } from '../../db/common/session';
import { profiledMasks, type LoadPlan } from '../read/plan';
import { addProfile, readBasis, removeProfile } from '../state/profiles';
import type { Column, EndColumn } from '../target/columns';
import { nameDigest } from './enabled-fields';
import { measure, sampleQuery, subjectOf, type Subject } from './subject';
import { takeProfile } from './take-profile';

/** What a load knows of its table once the rows are in. */
export interface LoadedTable {
  /** The plan's columns, with the types that they have in the target. */
  stored: Column[];
  /** Known only of a table that the load created. */
  rows?: number;
  end: EndColumn;
  hasProfile: boolean;
}

/** False when there is no profile, or when the fields or the sample's probability have changed since it was taken. */
export async function profileIsCurrent(session: Session, plan: LoadPlan): Promise<boolean> {
  return (await readBasis(session, plan.name)) === basisOf(plan);
}

/**
 * Profiles and samples a loaded table, in the load's transaction. If the database refuses, the load goes on without
 * them, and the answer is a warning.
 */
export async function refreshProfile(
  session: Session,
  plan: LoadPlan,
  { stored, rows, end, hasProfile }: LoadedTable,
  rejected: number,
): Promise<string[]> {
  // The commit releases it.
  await session.query('savepoint profile');
  try {
    const columns = stored.map((column, index) => ({
      ...column,
      field: plan.columns[index]?.field.name ?? column.name,
    }));
    if (hasProfile) await removeProfile(session, plan.name);
    await storeProfile(session, plan, { ...subjectOf(plan.table, columns), rows, end }, rejected);
    return [];
  } catch (error) {
    if (!(error instanceof DatabaseFailure && session.usable)) throw error;
    await session.query('rollback to savepoint profile');
    await removeProfile(session, plan.name);
    return [`The rows were loaded, but have no profile or sample. ${error.message}`];
  }
}

/** For a table that has no profile stored. */
export async function storeProfile(
  session: Session,
  plan: LoadPlan,
  subject: Subject,
  rejected: number,
): Promise<void> {
  const population = await measure(session, subject);
  await addProfile(session, plan.name, await takeProfile(session, population, { exact: false, rejected }), {
    basis: basisOf(plan),
    excluded: plan.shape.excluded.map(nameDigest),
    masks: profiledMasks(plan),
    columns: subject.columns.map(({ field, type }) => ({ name: field, type })),
    query: sampleQuery(population, plan.object.sampleProbability),
  });
}

function basisOf({ object, columns }: LoadPlan): string {
  const fields = columns.map(({ field, override }) => [field.name, override ?? field.targetType]);
  return createHash('sha256')
    .update(JSON.stringify([object.level, object.sampleProbability, fields]))
    .digest('hex');
}
