/** Compares integer keys that lie close together as bitmaps, so that only a thirty-second of them leaves the source. */
import { readAhead } from '../../../common/read-ahead';
import { bitmapStatement, BLOCK } from '../../../db/common/bitmaps';
import type { ReadRequest } from '../../../db/common/source';
import { capabilitiesOf } from '../../../db/registry';
import { columnOf, isPresent } from '../../target/columns';
import { INTEGER_DIGITS } from '../../target/types';
import { isMasked, plannedKey } from '../plan';
import type { Read } from '../read-into';
import { storedKey, type Stored } from './stored';

const SOURCE_BITS = 'pg_temp.tidemark_source_bits';
const STORED_BITS = 'pg_temp.tidemark_stored_bits';
const DIFFERENCES = 'pg_temp.tidemark_differing_bits';
/** With wider gaps between the keys, a block holds too few of them to pay. */
const WIDEST_GAP = 8n;
const SMALL_SPAN = 10_000n;

/**
 * Fills the tables `gone` and `unmatched` with the keys that only the target, and only the source has. Answers with false,
 * and makes neither, where bitmaps don't suit the key.
 */
export async function compareBitmaps(
  search: Read & { stored: Stored },
  request: ReadRequest,
  tables: { gone: string; unmatched: string },
): Promise<boolean> {
  const { script, plan, source, stored } = search;
  const [[read, ...others], [column]] = [plannedKey(plan), storedKey(plan, stored)];
  if (!read || !column || others.length > 0 || read.field.nullable || isMasked(plan, read)) return false;
  if (!INTEGER_DIGITS.has(read.field.targetType) || !INTEGER_DIGITS.has(column.type)) return false;
  if (capabilitiesOf(plan.snapshot.endpoint).singleSession) return false;
  const key = columnOf(undefined, column);
  const present = ` from ${plan.table} where ${isPresent(stored.end)}`;
  const { low, high } = (await script.ask(`select min(${key}) as low, max(${key}) as high${present}`)) ?? {};
  const widest = SMALL_SPAN + WIDEST_GAP * BigInt(Math.round(plan.object.metadata.estimatedRows ?? 0));
  if (!low || !high || BigInt(low) < 0n || BigInt(high) - BigInt(low) > widest) return false;

  await script.run(`create temporary table ${SOURCE_BITS} (block bigint, bits bigint) on commit drop`);
  await source.read({ ...request, bitmap: true, format: 'text' }, async ({ data, statement }) => {
    script.statements.push(`-- the source's keys:\n${statement}`);
    // Both sides work at once.
    const rows = readAhead(data);
    await script.run(
      `create temporary table ${STORED_BITS} on commit drop as ${bitmapStatement('postgres', key, present)}`,
    );
    await script.session.copyIn({ table: SOURCE_BITS, columns: ['block', 'bits'], format: 'text' }, rows);
  });
  await script.run(`create temporary table ${DIFFERENCES} on commit drop as
select block, coalesce(t.bits, 0) & ~coalesce(s.bits, 0) as stored, coalesce(s.bits, 0) & ~coalesce(t.bits, 0) as listed
from ${STORED_BITS} t full join ${SOURCE_BITS} s using (block) where t.bits is distinct from s.bits`);
  if (await script.any(`${DIFFERENCES} where block is null`)) return false;

  const keysOf = (side: string, type: string): string => `((block << ${BLOCK.shift}) + place)::${type} as ${key}
from ${DIFFERENCES}, generate_series(0, ${BLOCK.last}) as place where ${side} <> 0 and ${side} >> place & 1 = 1`;
  await script.run(`create temporary table ${tables.gone} on commit drop as select ${keysOf('stored', column.type)}`);
  await script.run(
    `create temporary table ${tables.unmatched} on commit drop as select true as _tidemark_listed, ${keysOf('listed', read.field.targetType)}`,
  );
  return true;
}
