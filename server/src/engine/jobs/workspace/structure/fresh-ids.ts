import { groupBy } from '../../../../common/group-by';
import { qualifiedName, quoteName, quoteText } from '../../../../sql/quote';
import { alterTable } from '../../../target/alter-table';
import type { Column } from '../../../target/columns';
import type { Script } from '../../../target/script';
import { isNumber } from '../../../target/types';
import type { TableDesign } from './design';
import { ownName } from './own-names';

/** Each rising sequence that fills a numeric column, as its default or as its identity. */
const SEQUENCES = `
  select a.attname as name, s.seqrelid::regclass as sequence, least(s.seqmax, case a.atttypid when 21 then 32767 when 23 then 2147483647 end) as most
  from (
    select d.refobjid as sequence, f.adnum as id
    from pg_attrdef f join pg_depend d on d.classid = f.tableoid and d.objid = f.oid and d.refclassid = 'pg_class'::regclass
    where f.adrelid = $1::regclass
    union
    select objid, refobjsubid from pg_depend
    where classid = 'pg_class'::regclass and refclassid = classid and refobjid = $1::regclass and deptype = 'i'
  ) as used
  join pg_sequence s on s.seqrelid = used.sequence and s.seqincrement > 0
  join pg_attribute a on a.attrelid = $1::regclass and a.attnum = used.id
  where a.atttypid = any ('{int2,int4,int8,numeric}'::regtype[])
    and has_sequence_privilege(s.seqrelid, 'update') and has_sequence_privilege(s.seqrelid, 'select')`;

/** A sequence and not an identity, which would hold the column to three types. Answers whether it could be done. */
export async function giveFreshIds(
  script: Script,
  design: TableDesign,
  column: Column,
  shared?: string,
): Promise<boolean> {
  if (!isNumber(column.type)) return false;
  const name = quoteName(column.name);
  const own =
    shared === undefined
      ? ownName(design.name, [column.name], 'seq')
      : ownName(shared.replace(/\W+/g, '_'), [], 'shared');
  const sequence = qualifiedName(design.schema, own);
  await script.run(
    `create sequence if not exists ${sequence}${shared === undefined ? ` owned by ${design.table}.${name}` : ''}`,
  );
  await alterTable(script, design.table, `alter column ${name} set default nextval(${quoteText(sequence)})`);
  return true;
}

/** A sequence needs this many values, or a tenth of all, to itself. */
const ROOM = 1_000_000;

/**
 * Moves each sequence of these tables past the ids that they have, and never back, since a rollback does not undo it.
 * Where an id is near the end of its type, the sequence goes to the start of the widest gap between the ids instead.
 */
export async function advanceSequences(script: Script, tables: string[]): Promise<void> {
  const uses: { sequence: string; most: bigint; ids: string }[] = [];
  for (const table of tables) {
    const { rows } = await script.session.query<{ name: string; sequence: string; most: string }>(SEQUENCES, [table]);
    for (const { name, sequence, most } of rows) {
      uses.push({ sequence, most: BigInt(most), ids: `select ${quoteName(name)} as id from ${table}` });
    }
  }
  for (const [sequence, own] of groupBy(uses, (use) => use.sequence)) {
    const most = own.map((use) => use.most).reduce((a, b) => (a < b ? a : b));
    const highest = own.map(({ ids }) => `(select max(id) from (${ids}) as ids)`).join(', ');
    const { id, is_crowded: isCrowded } =
      (await script.ask(
        `select id, id > ${most} - least(${ROOM}, ${most} / 10) as is_crowded from greatest(${highest}) as id`,
      )) ?? {};
    if (!id) continue;
    const all = `${own.map(({ ids }) => ids).join(' union all ')} union all values (0), (${most + 1n})`;
    await script.run(
      isCrowded === 't'
        ? `select setval(${quoteText(sequence)}, (id + 1)::bigint, false) from (
  select id, lead(id) over (order by id) as next from (${all}) as ids where id between 0 and ${most + 1n}
  order by lead(id) over (order by id) - id desc nulls last limit 1) as gap, ${sequence} as s
where next > id + 1 and not s.last_value between id + 1 and next - 2`
        : `select setval(${quoteText(sequence)}, ${quoteText(id)}::numeric::bigint) from ${sequence} where ${quoteText(id)}::numeric >= last_value`,
    );
  }
}
