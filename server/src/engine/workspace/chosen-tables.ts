import { groupBy } from '../../catalog/group-by';
import { incomingColumns } from '../load/overrides';
import type { Script } from '../load/script';
import type { Feed } from './plan-feeds';
import type { ChosenTable } from './structure/design';

/** What the sandbox's tables are designed from. */
export async function chosenTables(script: Script, feeds: Feed[]): Promise<ChosenTable[]> {
  const chosen: ChosenTable[] = [];
  for (const [name, own] of groupBy(feeds, (feed) => feed.table)) {
    const table: ChosenTable = { name, feeds: [] };
    for (const { object, plan, structures, copy } of own) {
      const columns = await incomingColumns(script, plan);
      const mayRepeatKeys = plan.descendants.length > 0 || copy !== undefined;
      table.feeds.push({ object, columns, structures, mayRepeatKeys, timezone: plan.timezone });
    }
    chosen.push(table);
  }
  return chosen;
}
