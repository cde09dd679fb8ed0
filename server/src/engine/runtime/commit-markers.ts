/**
 * Proof that a unit committed, for a database that need not have Tidemark's state, such as a sandbox. A commit marker is a
 * large object, the one durable thing that a login may write with no grant. A transaction's number would not do: a server that
 * has crashed can give it out again.
 */
import { createHash } from 'node:crypto';
import { DatabaseFailure, UNIQUE_VIOLATION } from '../../db/common/database-failure';
import type { Session } from '../../db/common/session';
import { capabilitiesOf } from '../../db/registry';
import { Failure } from '../../protocol/failure';
import type { Unit } from './exactly-once';

type MarkedUnit = Pick<Unit, 'runId' | 'name'>;

const FIRST_OID = 0xe0_00_00_00;
const OIDS = 2 ** 28;
/** Sandboxes can hold markers that begin so, and so it never changes. */
const HEADING = 'tidemark receipt ';
const FUNCTIONS = ['lo_create(oid)', 'lo_from_bytea(oid, bytea)', 'lo_get(oid)'];

/** A hardened server may deny them. The work is then done without a commit marker, and a lost commit stays in doubt. */
export async function mayUseMarkers(session: Session): Promise<boolean> {
  const { rows } = await session.query(
    `select ${FUNCTIONS.map((_, at) => `has_function_privilege($${at + 1}::text, 'execute')`).join(' and ')} as allowed`,
    FUNCTIONS,
  );
  return rows[0]?.allowed === 't';
}

/** To be the last thing in the unit's transaction. A second transaction of the same unit fails here. */
async function writeMarker(session: Session, unit: MarkedUnit, result: unknown): Promise<void> {
  // It must belong to the role that will look for it, whichever a prescript has taken on.
  const { rows } = await session.query(`select current_setting('role') as role`);
  await session.query('set local role to default');
  if (await mayUseMarkers(session)) {
    await session.query(`select lo_from_bytea($1, convert_to($2, 'UTF8'))`, [
      oidOf(unit),
      headOf(unit) + JSON.stringify(result),
    ]);
  }
  await session.query(`select set_config('role', $1, true)`, [rows[0]?.role ?? null]);
}

export async function readMarker<T>(session: Session, unit: MarkedUnit): Promise<T | undefined> {
  if (!(await mayUseMarkers(session))) throw new Failure(`That needs the right to execute ${FUNCTIONS.join(', ')}.`);
  const oid = oidOf(unit);
  try {
    // Writing the same key waits for a transaction that is still committing, which reading it would not.
    await session.transaction(() => session.query('select lo_create($1)', [oid]), { rollBack: true });
    return undefined;
  } catch (error) {
    if (!(error instanceof DatabaseFailure && error.code === UNIQUE_VIOLATION)) throw error;
  }
  const { rows } = await session.query(`select convert_from(lo_get($1), 'UTF8') as text`, [oid]);
  const text = rows[0]?.text;
  return text?.startsWith(headOf(unit)) ? (JSON.parse(text.slice(headOf(unit).length)) as T) : undefined;
}

/** For a unit that is known to have committed. A commit marker that stays behind harms nothing, so this never fails. */
export async function removeMarker(session: Session, unit: MarkedUnit): Promise<void> {
  await session
    .query('reset role')
    .then(() => session.query('select lo_unlink($1)', [oidOf(unit)]))
    .catch(() => undefined);
}

/** The `LookUp` for `commitWithMarker`. */
export async function takeMarker<T>(session: Session, unit: MarkedUnit): Promise<T | undefined> {
  const result = await readMarker<T>(session, unit);
  if (result !== undefined) await removeMarker(session, unit);
  return result;
}

function headOf({ runId, name }: MarkedUnit): string {
  return `${HEADING}${JSON.stringify([runId, name])}\n`;
}

function oidOf(unit: MarkedUnit): string {
  return String(FIRST_OID + (createHash('sha256').update(headOf(unit)).digest().readUInt32BE() % OIDS));
}

/** Commits `work` with its commit marker. An embedded database needs none: it ends only with an abort, or with its process. */
export async function commitWithMarker<T>(
  session: Session,
  unit: Unit,
  work: () => Promise<T>,
  { keepMarker = false } = {},
): Promise<T> {
  if (capabilitiesOf(unit.target).singleSession) return session.transaction(work);
  const result = await session.transaction(async () => {
    const done = await work();
    await writeMarker(session, unit, done);
    return done;
  });
  if (!keepMarker) await removeMarker(session, unit);
  return result;
}
