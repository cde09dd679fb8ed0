import { qualifiedName, quoteName, quoteText } from '../../../../sql/quote';
import { alterTable } from '../../../target/alter-table';
import type { Column } from '../../../target/columns';
import type { Script } from '../../../target/script';
import { isNumber } from '../../../target/types';
import type { TableDesign } from './design';
import { ownName } from './own-names';

/** Each rising sequence that fills a numeric column, as its default or as its identity. */
const SEQUENCES = `
  select a.attname as name, s.seqrelid::regclass as sequence, s.seqmax as most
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
export async function giveFreshIds(script: Script, design: TableDesign, column: Column): Promise<boolean> {
  if (!isNumber(column.type)) return false;
  const name = quoteName(column.name);
  const sequence = qualifiedName(design.schema, ownName(design.name, [column.name], 'seq'));
  await script.run(`create sequence if not exists ${sequence} owned by ${design.table}.${name}`);
  await alterTable(script, design.table, `alter column ${name} set default nextval(${quoteText(sequence)})`);
  return true;
}

/** Only ever forwards, since a rollback does not undo it. */
export async function advanceSequences(script: Script, table: string): Promise<void> {
  const { rows } = await script.session.query<{ name: string; sequence: string; most: string }>(SEQUENCES, [table]);
  for (const { name, sequence, most } of rows) {
    await script.run(
      `select setval(${quoteText(sequence)}, least(highest, ${most})::bigint)
       from (select max(${quoteName(name)}) as highest from ${table}) as copied, ${sequence} as s
       where highest >= s.last_value`,
    );
  }
}
