/**
 * A pooler may give its server's session to another client as soon as a transaction ends. A source then keeps its
 * settings inside its transactions. A target cannot, since its locks and temporary tables outlast them.
 */
import { setTimeout } from 'node:timers/promises';
import { Failure, messageOf } from '../../../protocol/failure';
import { onlyRow, type Connection } from '../common/connection';

const ROUNDS = 3;
/** How long the second client is given to get a session, from a pool that may have none left. */
const QUEUE_MS = 200;
/** An administrator can change a pool's mode under a running controller. */
const VERDICT_MS = 60_000;

/** By pool, when it last proved to keep each client in a session of its own. */
const proven = new Map<string, number>();

/** A condition that holds behind a pooler, which makes up the process id that it gives at login. */
export function isPooledCondition(processId: number | undefined): string {
  return `pg_catalog.pg_backend_pid() <> ${processId ?? 0}`;
}

/** Sets nothing. A pooler does not tell its mode, so a second client looks whether it is given the first one's session. */
export async function requireOwnSession(
  pool: string,
  connection: Connection,
  openSecond: () => Promise<Connection>,
): Promise<void> {
  if (performance.now() - (proven.get(pool) ?? -Infinity) < VERDICT_MS) return;
  const second = await openSecond();
  try {
    if (await sharesSessions(connection, second)) {
      throw new Failure(
        `Connection "${connection.name}" leads to a pooler that lends its sessions by the transaction or statement, ` +
          "but a target needs a session of its own. Nothing was changed. Use the server's direct port " +
          '(usually 5432), or a pool with `pool_mode = session`.',
      );
    }
    proven.set(pool, performance.now());
  } finally {
    await second.close();
  }
}

async function sharesSessions(first: Connection, second: Connection): Promise<boolean> {
  const own = await sessionOf(first);
  for (let round = 0; round < ROUNDS; round++) {
    const asked = sessionOf(second);
    const answer = (): Promise<string | undefined> =>
      Promise.race([asked, setTimeout(QUEUE_MS, undefined, { ref: false })]);
    if ((await answer()) === own) return true;
    // Twice, as a pooler that takes its sessions in turn may come back to the same one.
    if ((await sessionOf(first)) !== own || (await sessionOf(first)) !== own) return true;
    // In a shared pool, the first client's statements have queued behind the second's.
    const lent = await answer();
    if (lent === undefined || lent === own) return lent === own;
  }
  return false;
}

async function sessionOf(connection: Connection): Promise<string> {
  return onlyRow<{ pid: string }>(await connection.runAll('select pg_catalog.pg_backend_pid() as pid')).pid;
}

/** PgBouncer hangs up on a client that begins a transaction in a pool of that mode. */
export function statementPoolingFailure(name: string, error: unknown): Failure | undefined {
  if (!/in statement pooling mode/.test(messageOf(error))) return undefined;
  return new Failure(
    `Connection "${name}" leads to a pooler that allows no transactions, but a source is read in one. ` +
      "Use the server's direct port (usually 5432), or a pool with `pool_mode = transaction` or `session`.",
    { cause: error },
  );
}
