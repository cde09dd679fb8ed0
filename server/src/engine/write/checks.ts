/** Tries an object's checks on its table as the load has left it, before anyone else can see that. */
import { createHash } from 'node:crypto';
import { targetName } from '../../catalog/metadata/names';
import { describeCheck } from '../../catalog/model/operations';
import { DatabaseFailure } from '../../db/common/database-failure';
import { BUILT_INS_ONLY } from '../../db/postgres/common/settings';
import { Failure } from '../../protocol/failure';
import type { FailedCheck } from '../../protocol/runs';
import { quoteName } from '../../sql/quote';
import type { LoadPlan } from '../read/plan';
import type { PlannedCheck } from '../read/planned-checks';
import { columnOf, isPresent, type Column, type EndColumn } from '../target/columns';
import { keyColumns, keyList, label } from '../target/keys';
import { attempt, Script } from '../target/script';

const KEYS_SHOWN = 5;
/** With no key, a row is shown by this many of its first fields. */
const FIELDS_SHOWN = 4;
/** PostgreSQL reads these as constants, though their meaning moves. */
const MOVING_LITERAL = /'\s*(?:now|today|tomorrow|yesterday)\b/i;

export interface CheckedTable {
  script: Script;
  plan: LoadPlan;
  checks: PlannedCheck[];
  /** The plan's columns, with the types that they have in the target. */
  stored: Column[];
  end: EndColumn;
  /** A table or a bracketed query with at least the rows that were written. Absent where that can be any. */
  written?: string;
  /** What the last load left of `passed`, if that still holds. */
  passedBefore: string[];
}

export interface CheckResults {
  failed: FailedCheck[];
  passed: string[];
}

export class FailedChecks extends Failure {
  constructor(readonly checks: FailedCheck[]) {
    const errors = checks.filter(({ severity }) => severity === 'error');
    super(`${errors.map(describeCount).join(' ')} Nothing was loaded. ${errors.map(describeKeys).join(' ')}`.trim());
  }
}

export function describeFailedCheck(failed: FailedCheck): string {
  return `${describeCount(failed)} ${describeKeys(failed)}`.trim();
}

function describeCount({ check, rows }: FailedCheck): string {
  const amount = `${rows.toLocaleString('en')} ${rows === 1 ? 'row' : 'rows'}`;
  return `The check \`${check}\` fails ${check.startsWith('minRows') ? 'with' : 'for'} ${amount}.`;
}

function describeKeys({ check, keys }: FailedCheck): string {
  return keys.length > 0 ? `The first to fail \`${check}\`: ${keys.join('; ')}.` : '';
}

/** Throws `FailedChecks` if one of severity `error` fails. */
export async function runChecks(table: CheckedTable): Promise<CheckResults> {
  const { script, checks } = table;
  if (checks.length === 0) return { failed: [], passed: [] };
  // A condition can name the user's own functions and tables.
  await script.ask('set local search_path to default');
  await script.ask('set local jit = off');
  const results = await new Checking(table).run().catch((error: unknown) => {
    if (!(error instanceof DatabaseFailure) || !/^(?:0A|21|22|42)/.test(error.code ?? '')) throw error;
    throw new Failure(`A check can't be run, so nothing was loaded. ${error.message}`, { cause: error });
  });
  await script.ask(`set local search_path = ${BUILT_INS_ONLY}`);
  if (results.failed.some(({ severity }) => severity === 'error')) throw new FailedChecks(results.failed);
  return results;
}

class Checking {
  private readonly script: Script;
  /** The columns under their fields' names, by which checks know them. */
  private readonly fields: Column[];
  private readonly alias: string;
  private readonly all: string;
  private readonly written: string | undefined;

  constructor(private readonly table: CheckedTable) {
    const { script, plan, stored, end, written } = table;
    this.script = script;
    this.fields = stored.map(({ name, type }, at) => ({ name: plan.columns[at]?.field.name ?? name, type }));
    this.alias = quoteName(targetName(plan.object.metadata.name));
    const list = stored
      .map((column, at) => `${columnOf('t', column)} as ${quoteName(this.fields[at]?.name ?? '')}`)
      .join(', ');
    this.all = `(select ${list} from ${plan.table} t where ${isPresent(end, 't')}) ${this.alias}`;
    this.written = written && `(select ${list} from ${written} t) ${this.alias}`;
  }

  async run(): Promise<CheckResults> {
    const { checks } = this.table;
    const known = checks.filter((check) => this.written && this.table.passedBefore.includes(this.digestOf(check)));
    const doubted = await this.countFailing(known, this.written ?? '');
    const due = checks.filter((check) => !known.includes(check) || doubted.has(check));
    const failing = await this.countFailing(due, this.all);
    const results: CheckResults = { failed: [], passed: [] };
    for (const planned of checks) {
      const { check } = planned;
      const rows = check.kind === 'minRows' ? await this.fewerThan(check.rows) : failing.get(planned);
      if (rows !== undefined) {
        results.failed.push({
          check: describeCheck(check),
          severity: check.severity,
          rows,
          keys: await this.firstKeys(planned),
        });
      } else if (known.includes(planned) || (await this.dependsOnRowsAlone(planned))) {
        results.passed.push(this.digestOf(planned));
      }
    }
    return results;
  }

  /** Has only the checks that some of `rows` fail. All that look at one row at a time share a scan. */
  private async countFailing(checks: PlannedCheck[], rows: string): Promise<Map<PlannedCheck, number>> {
    const counts = new Map<PlannedCheck, number>();
    const byRow = checks.filter(({ fails }) => fails !== undefined);
    if (byRow.length > 0) {
      const found = await this.script.ask(
        `select ${byRow.map(({ fails }, at) => `count(*) filter (where ${fails}) as n${at}`).join(', ')}
         from ${rows} where ${byRow.map(({ fails }) => fails).join(' or ')}`,
      );
      byRow.forEach((check, at) => counts.set(check, Number(found?.[`n${at}`])));
    }
    for (const check of checks.filter(({ unique }) => unique)) {
      const found = await this.script.ask(
        `select coalesce(sum(_tidemark_copies), 0) as n from (${this.repeated(check, rows)}) r`,
      );
      counts.set(check, Number(found?.n));
    }
    return new Map([...counts].filter(([, count]) => count > 0));
  }

  /** The values that several rows of the table have, as far as one of them is among `rows`. */
  private repeated({ unique = [] }: PlannedCheck, rows: string): string {
    const key = keyColumns(unique, this.fields);
    const list = keyList(key);
    const among = rows === this.all ? `num_nulls(${list}) = 0` : `(${list}) in (select ${list} from ${rows})`;
    const named = key.map((column) => `${keyList([column])} as ${quoteName(column.name)}`);
    return `select ${named.join(', ')}, count(*) as _tidemark_copies from ${this.all} where ${among} group by ${list} having count(*) > 1`;
  }

  private async fewerThan(least: number): Promise<number | undefined> {
    const rows = await this.script.count(`(select from ${this.all} limit ${least}) counted`);
    return rows < least ? rows : undefined;
  }

  private async firstKeys(planned: PlannedCheck): Promise<string[]> {
    const { fails, unique } = planned;
    if (!unique && fails === undefined) return [];
    const key = keyColumns(unique ?? this.table.plan.object.key, this.fields);
    const shown = key.length > 0 ? key : this.fields.slice(0, FIELDS_SHOWN);
    const from = unique ? `(${this.repeated(planned, this.all)}) ${this.alias}` : `${this.all} where ${fails}`;
    const { rows } = await this.script.session.query<{ shown: string }>(
      `select ${label(shown, this.alias)} as shown from ${from} order by ${keyList(shown, this.alias)} limit ${KEYS_SHOWN}`,
    );
    return rows.map((row) => row.shown);
  }

  /** A row can come to fail a condition on the clock or on another table, which PostgreSQL won't index, or on a user's function. */
  private async dependsOnRowsAlone({ check, fails = '' }: PlannedCheck): Promise<boolean> {
    if (check.kind !== 'condition') return check.kind !== 'minRows';
    if (MOVING_LITERAL.test(fails)) return false;
    const { session } = this.script;
    await session.query('savepoint probe');
    await session.query(`create temporary table ${this.alias} as select * from ${this.all} with no data`);
    const refusal = await attempt(new Script(session), `create index on pg_temp.${this.alias} ((1)) where ${fails}`);
    // PostgreSQL records no dependency on its own functions.
    const own = await session.query(
      `select from pg_index join pg_depend on classid = 'pg_class'::regclass and objid = indexrelid
       where indrelid = $1::regclass and refclassid in ('pg_proc'::regclass, 'pg_operator'::regclass)`,
      [`pg_temp.${this.alias}`],
    );
    await session.query('rollback to probe');
    return refusal === undefined && own.count === 0;
  }

  /** Covers whatever can change the stored rows other than by writing them. */
  private digestOf({ fails, unique }: PlannedCheck): string {
    const { plan, stored, end } = this.table;
    const { mergeStrategy, key, masks } = plan.shape;
    const basis = [fails, unique, stored.map(({ name, type }) => [name, type]), end, mergeStrategy, key, masks];
    return createHash('sha256').update(JSON.stringify(basis)).digest('hex').slice(0, 16);
  }
}
