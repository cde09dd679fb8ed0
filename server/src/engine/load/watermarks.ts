import type { Lookback, WatermarkKind } from '../../catalog/model';
import { DatabaseFailure } from '../../db/database-failure';
import type { Session, Value } from '../../db/session';
import type { SourceClock } from '../../db/source';
import { Failure } from '../../protocol/failure';
import { quoteText } from '../../sql/quote';
import type { TableState } from '../state/tables';
import { columnOf } from './columns';
import type { LoadPlan } from './plan';
import type { Script } from './script';
import { isFile } from './stage';
import type { Transferred } from './transfer';
import { typeParts } from './types';

// All arithmetic on watermarks is done by the target, so that no value passes through a number or a Date.

type Marks = Pick<TableState, 'watermark' | 'newest'>;

const SQL_TYPES: Record<WatermarkKind, string> = {
  timestamptz: 'timestamptz',
  timestamp: 'timestamp',
  date: 'date',
  integer: 'numeric',
};
const SECONDS_A_DAY = 86_400;
const INTEGER_BITS: Record<string, bigint> = { smallint: 16n, integer: 32n, bigint: 64n };

/** A value that a user typed, as the text that the state holds. A time with no zone is taken to be in `timezone`. */
export async function parseWatermark(
  session: Session,
  text: string,
  kind: WatermarkKind,
  timezone = 'UTC',
): Promise<string> {
  const example = kind === 'integer' ? '1000' : kind === 'date' ? '2024-01-31' : '2024-01-31 12:00:00';
  const refusal = new Failure(`"${text}" is not a valid ${kind} watermark. Give one such as "${example}".`);
  // PostgreSQL would take 01/02/2024 as well, by guessing the month.
  if (!(kind === 'integer' ? /^[+-]?\d+$/ : /^\d{4}-\d\d?-\d\d?\b|^\d{4}-\d\d-\d\dT/).test(text.trim())) throw refusal;
  const setZone = (zone: string): Promise<unknown> => session.query(`select set_config('TimeZone', $1, true)`, [zone]);
  await setZone(timezone);
  try {
    const { rows } = await session.query<{ value: string }>(`select $1::${SQL_TYPES[kind]} as value`, [text]);
    await setZone('UTC');
    return rows[0]?.value ?? text;
  } catch (error) {
    throw error instanceof DatabaseFailure && error.code?.startsWith('22') ? refusal : error;
  }
}

/** The value that an incremental read starts at: the saved watermark, less the lookback. */
export async function startOfRead(script: Script, plan: LoadPlan, saved: string): Promise<string | undefined> {
  if (!plan.watermark) return undefined;
  const { kind, column } = plan.watermark;
  const { lookback } = plan.object;
  if (kind === 'integer') {
    const start = BigInt(saved) - BigInt(lookback && 'count' in lookback ? lookback.count : 0);
    const bits = INTEGER_BITS[column.field.targetType];
    return bits !== undefined && start < -(2n ** (bits - 1n)) ? undefined : start.toString();
  }
  const value = `${quoteText(saved)}::${SQL_TYPES[kind]}`;
  const seconds = secondsOf(lookback);
  const start =
    kind === 'date'
      ? `${value} - ${Math.ceil(seconds / SECONDS_A_DAY)}`
      : earlier(value, `interval '${seconds} seconds'`, kind, plan.timezone);
  const shown = kind === 'timestamp' ? beforeRepeatedHour('start', plan.timezone) : 'start';
  return (await script.ask(`select ${shown} as start from (select ${start} as start) as held`))?.start ?? undefined;
}

/**
 * The watermark after reading some rows: their newest value that is not in the future, held back by the
 * age of the source's oldest open transaction, whose rows will carry older stamps. It never moves back from `saved`.
 */
export async function nextWatermark(
  script: Script,
  plan: LoadPlan,
  { relation, greatest, clock }: Pick<Transferred, 'relation' | 'greatest' | 'clock'>,
  saved: Marks,
): Promise<Marks & { warnings: string[] }> {
  if (!plan.watermark) return { watermark: null, newest: null, warnings: [] };
  const { kind, column } = plan.watermark;
  const type = SQL_TYPES[kind];
  const value = columnOf(undefined, column);
  const timed = kind !== 'integer' && clock !== undefined;
  const now = timed ? inFieldTerms(clock.now, kind, plan.timezone) : undefined;
  // A stamp that its type rounded up lies a moment ahead, which is no cause for a warning.
  const ahead = now ? `${value} > ${now} + interval '1 second'` : 'false';
  // PostgreSQL sorts a numeric's NaN above every number.
  const counts = now
    ? `${value} <= ${now}`
    : column.field.targetType.startsWith('numeric')
      ? `${value} <> 'NaN'`
      : 'true';
  const lookAt = (rows: string): Promise<Record<string, Value> | undefined> =>
    script.ask(
      `select greatest(${timed ? heldBack(plan, kind, column.field.targetType, clock) : 'newest'}, $1::${type}) as watermark,
       greatest(newest, $2::${type}) as newest, ahead, all_count,
       ${now ? `$1::${type} > ${now} + interval '1 second'` : 'false'} as saved_ahead
     from (select (max(${value}) filter (where ${counts}))::${type} as newest, count(*) filter (where ${ahead}) as ahead,
             bool_and(${counts}) as all_count
           from ${rows} s) as seen`,
      [saved.watermark, saved.newest],
    );
  // The greatest value stands for all the rows, unless it is one of those that do not count.
  const quick = greatest === undefined ? undefined : await lookAt(`(select ${greatest} as ${value})`);
  const row = quick && quick.all_count !== 'f' ? quick : await lookAt(relation);
  const warnings = plan.object.loadStrategy === 'full' ? [] : warningsOf(plan, kind, clock, Number(row?.ahead));
  if (row?.saved_ahead === 't' && !plan.full) {
    warnings.push(
      `The saved watermark, ${saved.watermark}, is ahead of the source's clock, so rows stamped before then are ` +
        `not read. Move it back with "tidemark watermark" and --set or --reset.`,
    );
  }
  return { watermark: row?.watermark ?? null, newest: row?.newest ?? null, warnings };
}

function warningsOf(plan: LoadPlan, kind: WatermarkKind, clock: SourceClock | undefined, ahead: number): string[] {
  const field = `"${plan.watermark?.column.field.name}"`;
  const warnings: string[] = [];
  if (ahead > 0) {
    const zone = kind === 'timestamptz' ? '' : ` If the field is not in ${plan.timezone}, set the source's "timezone".`;
    warnings.push(
      `${ahead} ${ahead === 1 ? 'row has' : 'rows have'} a value of ${field} in the future, ahead of the source's ` +
        `clock. Such rows are loaded, but do not move the watermark.${zone}`,
    );
  }
  const blindSpot = kind === 'integer' && !isFile(plan) ? `${field} is an integer` : clock?.blindSpot;
  if (blindSpot !== undefined && plan.object.lookback === undefined) {
    warnings.push(
      `A row that commits late can be missed, because ${blindSpot}. Set "lookback" to cover the longest transaction.`,
    );
  }
  return warnings;
}

function heldBack(plan: LoadPlan, kind: WatermarkKind, fieldType: string, clock: SourceClock): string {
  const [now, oldest] = [clock.now, clock.oldestOpen].map((time) =>
    inFieldTerms(time, kind === 'date' ? kind : 'timestamptz', plan.timezone),
  );
  if (kind === 'date') return `newest - greatest(${now} - ${oldest}, 0)`;
  const held = earlier('newest', `greatest(${now} - ${oldest}, interval '0')`, kind, plan.timezone);
  // Down to the field's precision, since that is what becomes of a stamp stored in it.
  const step = 10 ** (6 - (typeParts(fieldType).modifiers[0] ?? 6));
  return step === 1 ? held : `date_bin('${step} microseconds', ${held}, '2000-01-01')`;
}

function inFieldTerms(time: string, kind: WatermarkKind, timezone: string): string {
  const instant = `${quoteText(time)}::timestamptz`;
  return kind === 'timestamptz' ? instant : `(${instant} at time zone ${quoteText(timezone)})::${SQL_TYPES[kind]}`;
}

/** Across a change of daylight saving, wall-clock time and elapsed time differ; the earlier result is the safe one. */
function earlier(value: string, interval: string, kind: WatermarkKind, timezone: string): string {
  if (kind === 'timestamptz') return `${value} - ${interval}`;
  const zone = quoteText(timezone);
  return `least(${value} - ${interval}, ((${value} at time zone ${zone}) - ${interval}) at time zone ${zone})`;
}

/** A wall-clock time that occurs twice is moved back by the length of the repeat, so that both passes are read. */
function beforeRepeatedHour(value: string, timezone: string): string {
  const zone = quoteText(timezone);
  const instant = `(${value} at time zone ${zone})`;
  const repeat = `(${instant} - ((${value} - interval '24 hours') at time zone ${zone}) - interval '24 hours')`;
  return `case when not isfinite(${value}) then ${value}
    when ${repeat} > interval '0' and (${instant} - ${repeat}) at time zone ${zone} = ${value} then ${value} - ${repeat}
    else ${value} end`;
}

function secondsOf(lookback: Lookback | undefined): number {
  if (!lookback) return 0;
  return 'seconds' in lookback ? lookback.seconds : Number(lookback.count) * SECONDS_A_DAY;
}
