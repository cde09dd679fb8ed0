/** How the values that a field had before a change of type are known again among those that it has now. */
import { quoteText } from '../../../sql/quote';
import { cast, fits } from '../../target/casts';
import { columnOf, type Column } from '../../target/columns';
import { isText, TIMESTAMPTZ, typeParts } from '../../target/types';
import type { Shared } from '../merge/changed-fields';
import type { Merge } from '../merge/merge';
import { asStored, likeness, type Compared } from '../merge/pairing';

export interface Conversion extends Compared {
  name: string;
  /** True for a stored row whose value the new type cannot hold, so that the source must have put another there. */
  unfit: string;
  /** No value went over by a plain cast: the source has put them all through an expression. */
  rewritten: boolean;
  /** The function that the SQL above calls, which the caller drops. */
  helper: string;
}

/** `others` are the columns that every stored row has a value for, unchanged. */
export async function conversionOf(merge: Merge, column: Shared, index: number, others: Column[]): Promise<Conversion> {
  const { script, plan, rows } = merge;
  const { name, type, was, now } = column;
  const helper = `pg_temp.tidemark_converted_${index}`;
  const [t, s] = [columnOf('t', column), columnOf('s', column)];
  if (isText(now)) {
    // The source spells the values its own way, so they are read as the type that they had.
    await define(merge, helper, type, [[was]]);
    const rewritten = !(await script.any(`${rows} s where ${helper}(${s}) is not null`));
    const read = (value: string): string => `coalesce(${helper}(${value}), ${value})`;
    return { name, t: read(t), s: read(s), unfit: 'false', rewritten, helper };
  }
  await define(merge, helper, type, [[was, now], [now]]);
  const converted = { t: `coalesce(${helper}(${t}), ${t})`, s };
  const convertible = `${plan.table} t where ${helper}(${t}) is not null`;
  // A cast to or from an instant depends on the zone of whoever altered the source.
  const isZoned = [was, now].filter((each) => typeParts(each).base === TIMESTAMPTZ).length === 1;
  const on = [...others.map(asStored), converted];
  const kept = isZoned ? ` and ${likeness(on, 't')} in (select ${likeness(on, 's')} from ${rows} s)` : '';
  const rewritten = !(await script.any(convertible + kept));
  return { name, ...converted, unfit: `(${t} is not null and ${helper}(${t}) is null)`, rewritten, helper };
}

/** A function that takes a value along the first path of types that alters nothing, and back to `type`; else to NULL. */
async function define({ script, plan }: Merge, name: string, type: string, paths: string[][]): Promise<void> {
  const tries = paths.map((path) => {
    let [value, from] = ['value', type];
    const checks = ['true'];
    for (const to of path.filter((each, place) => each !== (path[place - 1] ?? type))) {
      checks.push(fits(value, from, to, plan.timezone));
      [value, from] = [`(${cast(value, from, to, plan.timezone)})`, to];
    }
    return `begin
    if ${checks.join(' and ')} then return ${cast(value, from, type, plan.timezone)}; end if;
  exception when data_exception or syntax_error_or_access_rule_violation or feature_not_supported then null;
  end;`;
  });
  const body = `begin\n  ${tries.join('\n  ')}\n  return null;\nend`;
  await script.ask(
    `create function ${name}(value ${type}) returns ${type} strict language plpgsql as ${quoteText(body)}`,
  );
}
