import { keepsVersions } from '../../../catalog/model/strategies';
import { groupBy } from '../../../common/group-by';
import { incomingColumns } from '../../read/type-overrides';
import type { Script } from '../../target/script';
import type { Feed } from './plan-feeds';
import { designTable, type ChosenTable, type TableDesign } from './structure/design';

/** What the tables that these feeds go into should look like. */
export async function designChosenTables(script: Script, schema: string, feeds: Feed[]): Promise<TableDesign[]> {
  const chosen: ChosenTable[] = [];
  for (const [name, own] of groupBy(feeds, (feed) => feed.table)) {
    const table: ChosenTable = { name, feeds: [] };
    for (const { object, plan, structures, described, copy } of own) {
      const columns = await incomingColumns(script, plan);
      const mayRepeatKeys = plan.descendants.length > 0 || copy !== undefined;
      table.feeds.push({
        object,
        columns,
        structures,
        described,
        mayRepeatKeys,
        keepsVersions: copy !== undefined && keepsVersions(object.mergeStrategy),
        timezone: plan.timezone,
      });
    }
    chosen.push(table);
  }
  return chosen.map((table) => designTable(schema, table, chosen));
}
