/** The values of an integer key as one row for every 32 of them: the block's number, and a bit for each that is there. */

export const BLOCK = { shift: 5, last: 31 };

/** PostgreSQL and MySQL shift a negative number differently, so those keys get no block. */
export function bitmapStatement(dialect: 'postgres' | 'mysql', key: string, from: string): string {
  const place = `(${key} & ${BLOCK.last})`;
  const [bit, order] = dialect === 'mysql' ? [`1 << ${place}`, ' order by null'] : [`1::bigint << ${place}::int`, ''];
  const block = `case when ${key} >= 0 then ${key} >> ${BLOCK.shift} end`;
  return `select ${block} as block, bit_or(${bit}) as bits${from}\ngroup by 1${order}`;
}
