import type { Database, Session } from './postgres';
import { until } from './until';

/** Creates `gate()`, which a view or trigger calls to hold a load at that point for as long as a test wants. */
export const GATE_FUNCTION = `
  create function public.gate() returns boolean language plpgsql as
    $$ begin perform pg_advisory_xact_lock_shared(4242); return true; end $$;
  create function public.gate_trigger() returns trigger language plpgsql as
    $$ begin perform public.gate(); return new; end $$;`;

export class Gate {
  private constructor(
    private readonly database: Database,
    private readonly holder: Session,
  ) {}

  static async close(database: Database): Promise<Gate> {
    const holder = await database.session();
    await holder.query('select pg_advisory_lock(4242)');
    return new Gate(database, holder);
  }

  /** Waits until that many sessions stand at the gate, and gives their process ids. */
  reached(count = 1): Promise<string[]> {
    return until(`${count} to reach the gate`, async () => {
      const waiting = await this.database.query(
        `select pid from pg_locks where not granted and locktype = 'advisory' and objid = 4242
           and database = (select oid from pg_database where datname = current_database())`,
      );
      return waiting.length >= count ? waiting.map(([pid]) => String(pid)) : undefined;
    });
  }

  open(): Promise<void> {
    return this.holder.close();
  }
}

/** Waits until the server has noticed that the program's connections to this database are gone. */
export async function disconnected(database: Database): Promise<void> {
  const others = `select count(*) from pg_stat_activity
    where datname = current_database() and backend_type = 'client backend' and application_name <> 'test'`;
  await until('the connections to end', async () => (await database.value(others)) === '0');
}
