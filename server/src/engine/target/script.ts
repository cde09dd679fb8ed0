import { DatabaseFailure } from '../../db/common/database-failure';
import type { Session, Value } from '../../db/common/session';

/** Runs a load's statements and keeps those that do its work, so that a dry run shows exactly what a real one runs. */
export class Script {
  readonly statements: string[] = [];

  constructor(readonly session: Session) {}

  /** Answers with the number of rows that the statement changed. */
  async run(sql: string): Promise<number> {
    this.statements.push(sql);
    return (await this.session.query(sql)).count;
  }

  /** The first row of a query that only looks. */
  async ask<Row = Record<string, Value>>(sql: string, parameters?: Value[]): Promise<Row | undefined> {
    return (await this.session.query<Row>(sql, parameters)).rows[0];
  }

  async count(from: string): Promise<number> {
    return Number((await this.ask(`select count(*) as rows from ${from}`))?.rows);
  }

  async any(from: string): Promise<boolean> {
    return (await this.ask(`select from ${from} limit 1`)) !== undefined;
  }
}

/** The classes of SQLSTATE that blame the statement or the rows, and not the session or the server. */
const REFUSALS = /^(0A|22|23|2B|42|54)/;

/** Runs a statement that the sandbox can do without. Answers with the refusal, after which the transaction goes on. */
export async function attempt(script: Script, sql: string): Promise<DatabaseFailure | undefined> {
  await script.session.query('savepoint attempt');
  let refusal: DatabaseFailure | undefined;
  try {
    await script.run(sql);
  } catch (error) {
    if (!(error instanceof DatabaseFailure && REFUSALS.test(error.code ?? ''))) throw error;
    await script.session.query('rollback to attempt');
    refusal = error;
  }
  await script.session.query('release attempt');
  return refusal;
}
