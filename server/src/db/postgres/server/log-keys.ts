/**
 * Takes the keys out of what the `test_decoding` plugin prints. That happens in the server, so no other value leaves it.
 *
 *     table public.t: UPDATE: old-key: id[integer]:1 new-tuple: id[integer]:2 note[text]:'it''s'
 */
import { quoteText } from '../../../sql/quote';
import type { FieldMetadata } from '../../common/metadata';
import type { Value } from '../../common/session';
import type { LoggedTable } from './log-tables';

export interface Wanted {
  /** Its place in the caller's list. */
  object: number;
  table: LoggedTable;
  key: FieldMetadata[];
  /** The transactions that this snapshot sees have been loaded. */
  since: string;
}

/** Text with no quote left open, so that nothing within a value or a name is taken for a field. */
const BALANCED = `(?:[^'"]|'[^']*'|"[^"]*")*`;
const TYPE = String.raw`(?:[^'"\[\]]|"[^"]*"|\[\])*`;
const VALUE = `B?(?:'[^']*')+|[^ ']+`;
const UNCHANGED = 'unchanged-toast-datum';

function fieldPattern(name: string): string {
  return String.raw`^${BALANCED} ${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}\[${TYPE}\]:(${VALUE})`;
}

/** The log has only the lower 32 bits of an id. */
function idsOf(snapshot: string): { next: string; open: string } {
  const [, next = '', open = ''] = snapshot.split(':');
  const short = (id: string): string => String(BigInt.asUintN(32, BigInt(id)));
  return { next: short(next), open: `{${open.split(',').filter(Boolean).map(short).join()}}` };
}

function isVisible(next: string, open: string): string {
  return `(age(c.xid) > age(${next}) and c.xid <> all (${open}))`;
}

/**
 * Gives a row of `(object, NULL, key's values...)` for each key that was changed by a transaction that the snapshot `now`
 * sees. If it does not see them all, a row of `(NULL, position)` says where the first of the others began.
 * Keys come much as an index has them, so that each batch of them is looked up in its own part of a large table.
 */
export function keysStatement(slot: string, upTo: string, now: string, wanted: Wanted[]): string {
  const tables = wanted.flatMap(({ object, table, key, since }) => {
    const patterns = table.key.map(fieldPattern);
    const isInteger = key.length === 1 && /^(smallint|integer|bigint)$/.test(key[0]?.type ?? '');
    return table.holders.map(({ name }) => ({
      object,
      ...idsOf(since),
      prefix: `table ${name}: `,
      // The usual key is found without a regular expression, which takes several times as long.
      lead: isInteger ? ` ${table.key[0]}[${key[0]?.type}]:` : null,
      before: patterns.map((pattern) => `${pattern} (?:${BALANCED} )?new-tuple:`),
      after: patterns.map((pattern) => `${pattern}(?: |$)`),
    }));
  });
  const parts = Array.from({ length: Math.max(1, ...wanted.map(({ key }) => key.length)) }, (_, part) => part + 1);
  const values = parts.map(
    (part) => `case when is_old then substring(tuple from before[${part}])
      when starts_with(tuple, lead) then case when ${part} = 1 then split_part(substr(tuple, length(lead) + 1, 21), ' ', 1) end
      else coalesce(nullif(substring(tuple from after[${part}]), '${UNCHANGED}'), substring(tuple from before[${part}])) end`,
  );
  const ids = idsOf(now);
  const isSeen = isVisible(`${quoteText(ids.next)}::xid`, `${quoteText(ids.open)}::xid[]`);
  const names = parts.map((part) => `part_${part}`).join(', ');
  const order = `object, case when is_integer then length(part_1) end, ${names}`;
  const keys = `select object, unseen, lead is not null, ${values.map((value) => `(${value}) collate "C"`).join(', ')}
    from (
      select t.object, t.lead, t.before, t.after, case when t.object is null then c.lsn - '0/0' end as unseen,
        substr(c.data, length(t.prefix) + length('UPDATE: ')) as tuple
      from pg_logical_slot_peek_changes(${quoteText(slot)}, ${quoteText(upTo)}, null, 'skip-empty-xacts', 'on') c
      left join json_to_recordset(${quoteText(JSON.stringify(tables))})
        as t (object integer, next xid, open xid[], prefix text, lead text, before text[], after text[])
        on split_part(c.data, ': ', 1) = split_part(t.prefix, ': ', 1) and starts_with(c.data, t.prefix)
        and ${isSeen} and not ${isVisible('t.next', 't.open')}
      where t.object is not null or not ${isSeen} offset 0
    ) changes join (values (false), (true)) as sides (is_old) on not is_old or starts_with(tuple, ' old-key:')`;
  return `select object, min(unseen), ${names} from (${keys} offset 0) as keys (object, unseen, is_integer, ${names})
    group by ${order} order by ${order}`;
}

/** The value as COPY would write it. Undefined where the log's text does not tell it. */
export function valueOf(printed: Value | undefined, { targetType }: FieldMetadata): string | undefined {
  if (printed === null || printed === undefined || printed === 'null' || printed === UNCHANGED) return undefined;
  if (!printed.endsWith("'")) return targetType === 'boolean' ? printed.charAt(0) : printed;
  const text = printed.slice(printed.indexOf("'") + 1, -1).replaceAll("''", "'");
  // Money is read as a number, but printed with its currency.
  return targetType.startsWith('numeric') && !targetType.endsWith(']') && Number.isNaN(Number(text)) ? undefined : text;
}
