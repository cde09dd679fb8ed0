import { columnOf } from '../load/columns';
import { hashOf } from '../load/merge/row-hash';
import { label, summarise } from './differences';
import type { Findings, Sides } from './sides';

/** With no key, each row has to occur equally often on both sides. */
export async function compareKeyless(sides: Sides): Promise<Findings> {
  const { rows, stored, shared } = sides;
  const hash = hashOf(shared.map((column) => columnOf('r', column)));
  const side = (from: string, weight: number): string =>
    `select ${hash} as hash, (${label(shared, 'r')}) collate "C" as label, ${weight} as weight from ${from} r`;
  const comparison = await summarise(
    sides,
    rows,
    `select case when sum(weight) > 0 then 'missing' else 'extra' end, min(label), null::text[], abs(sum(weight)), min(label)
from (${side(rows, 1)} union all ${side(stored, -1)}) both_sides
group by hash having sum(weight) <> 0`,
  );
  return { comparison };
}
