import { Client } from 'pg';

export type Row = (string | null)[];

export interface Login {
  user: string;
  password: string;
}

const PINNED =
  '-c timezone=UTC -c datestyle=ISO,MDY -c intervalstyle=postgres -c extra_float_digits=1 -c bytea_output=hex ' +
  '-c standard_conforming_strings=on -c search_path=public -c client_encoding=UTF8';

/** One connection. Every value comes back as the server prints it, in UTC and ISO style. */
export class Session {
  constructor(private readonly client: Client) {}

  /** The rows of the last statement. Several statements are allowed when there are no values. */
  async query(sql: string, values?: unknown[]): Promise<Row[]> {
    const results = await this.client.query<Row>({ text: sql, values, rowMode: 'array' });
    return [results].flat().at(-1)?.rows ?? [];
  }

  close(): Promise<void> {
    return this.client.end();
  }
}

export class Database {
  private readonly sessions: Session[] = [];

  constructor(
    readonly port: number,
    readonly name: string,
    readonly login: Login,
    /** A pooler takes no settings at login. */
    private readonly settings: 'pinned' | 'as-given' = 'pinned',
  ) {}

  get url(): string {
    return this.urlFor(this.login);
  }

  urlFor({ user, password }: Login): string {
    return `postgres://${user}:${encodeURIComponent(password)}@127.0.0.1:${this.port}/${this.name}`;
  }

  /** Runs on a connection of its own, so that none is left open to outlive a restart or to hold a lock. */
  async query(sql: string, values?: unknown[]): Promise<Row[]> {
    const session = await this.connect();
    try {
      return await session.query(sql, values);
    } finally {
      await session.close();
    }
  }

  /** The first value of the first row. */
  async value(sql: string, values?: unknown[]): Promise<string | null | undefined> {
    return (await this.query(sql, values))[0]?.[0];
  }

  /** A connection that stays open, for transactions and locks, until it is closed or `closeSessions` is called. */
  async session(): Promise<Session> {
    const session = await this.connect();
    this.sessions.push(session);
    return session;
  }

  async closeSessions(): Promise<void> {
    await Promise.all(this.sessions.splice(0).map((session) => session.close()));
  }

  private async connect(): Promise<Session> {
    const client = new Client({
      host: '127.0.0.1',
      port: this.port,
      database: this.name,
      ...this.login,
      ssl: false,
      application_name: 'test',
      options: this.settings === 'pinned' ? PINNED : undefined,
      types: { getTypeParser: () => (text: string) => text },
    });
    // Tests stop servers under open sessions; the next query reports it.
    client.on('error', () => undefined);
    await client.connect();
    return new Session(client);
  }
}
