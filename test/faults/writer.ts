import { setTimeout } from 'node:timers/promises';
import { escapeLiteral } from 'pg';
import type { Database, Session } from '../support/postgres';
import { until } from '../support/until';
import { COLUMNS, type Change, type History } from './history';

const PAUSE_MS = 40;
/** Every so many steps, one is made in a transaction that began that many steps ago, so it commits old stamps. */
const SLOW_EVERY = 5;

interface Open {
  session: Session;
  stamp: string;
}

/** Makes a history's steps in the schema `live`, one transaction each, and outlives a crash of the server. */
export class Writer {
  private quick: Session | undefined;
  private slow: Session | undefined;
  private held: Open | undefined;
  private running: Promise<void> | undefined;
  private stopping = false;

  constructor(
    private readonly database: Database,
    readonly history: History,
  ) {}

  async create(): Promise<void> {
    const columns = Object.entries(COLUMNS).map((column) => column.join(' '));
    const tables = this.history.tables.map(
      ({ name, constraints }) => `create table live.${name} (${[...columns, constraints ?? []].flat().join(', ')});`,
    );
    await this.database.query(
      `create schema live; ${tables.join(' ')} create table public.written as select -1 as step`,
    );
    await this.step();
    // Tidemark chooses some of its ways by a table's estimated size.
    await this.database.query(`analyze ${this.history.tables.map(({ name }) => `live.${name}`).join(', ')}`);
  }

  /** Resolves once a step is made, so that a run that follows has something to do. */
  async start(): Promise<void> {
    this.stopping = false;
    await this.step();
    this.running = (async () => {
      while (!(await setTimeout(PAUSE_MS).then(() => this.stopping))) await this.step();
    })();
    // `stop` reports it.
    this.running.catch(() => undefined);
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await this.running;
    await this.step(this.held);
    await this.disconnect();
  }

  private async step(open = this.history.last % SLOW_EVERY === 0 ? this.held : undefined): Promise<void> {
    const step = this.history.last + 1;
    let changes: Change[] = [];
    try {
      if (open) this.held = undefined;
      else this.held ??= await begin((this.slow ??= await this.database.session()));
      const { session, stamp } = open ?? (await begin((this.quick ??= await this.database.session())));
      changes = this.history.propose(stamp);
      await session.query(`${changes.map(sqlOf).join('')} update public.written set step = ${step}; commit`);
    } catch (error) {
      if (!isLostConnection(error)) throw error;
      await this.disconnect();
      const written = await until('the server to come back', () =>
        this.database.value('select step from public.written').catch(() => undefined),
      );
      if (Number(written) !== step) return this.step();
    }
    this.history.commit(changes);
  }

  private async disconnect(): Promise<void> {
    this.quick = this.slow = this.held = undefined;
    await this.database.closeSessions();
  }
}

async function begin(session: Session): Promise<Open> {
  const [row] = await session.query('begin; select now()');
  return { session, stamp: row?.[0] ?? '' };
}

function sqlOf({ table, removed, added }: Change): string {
  const rows = `json_populate_recordset(null::live.${table}, ${escapeLiteral(JSON.stringify(added))})`;
  const removal = `delete from live.${table} where id in (${removed.map(({ id }) => id).join(', ')});`;
  return `${removed.length > 0 ? removal : ''} insert into live.${table} select * from ${rows};`;
}

/** Any other error of the server's, such as a deadlock with Tidemark, is one that an application would have met too. */
function isLostConnection(error: unknown): boolean {
  const { severity, code } = error as { severity?: string; code?: string };
  return severity === undefined || code?.startsWith('57P') === true;
}
