import type { Database } from 'node-sqlite3-wasm';
import { groupBy } from '../../common/group-by';
import type { KeyReference } from '../common/metadata';
import { referenceAction, type ForeignKey } from '../common/structure';
import { select } from './select';

interface ReferencePart {
  id: number;
  table: string;
  from: string;
  /** NULL where the parent's primary key is meant. */
  to: string | null;
  on_update: string;
  on_delete: string;
}

/** A reference keeps the letter case that it was written in, which need not be the parent's own. */
export function foreignKeysOf(database: Database, table: string, tables: string[]): ForeignKey[] {
  const all = select<ReferencePart>(database, 'select * from pragma_foreign_key_list(?) order by id, seq', table);
  return [...groupBy(all, ({ id }) => String(id)).values()].flatMap((parts) => {
    const [first] = parts;
    const parent = tables.find((name) => name.toLowerCase() === first?.table.toLowerCase());
    if (!first || parent === undefined) return [];
    const columns = select<{ name: string; pk: number }>(
      database,
      'select name, pk from pragma_table_xinfo(?)',
      parent,
    );
    const parentFields = parts.flatMap(
      ({ to }, index) =>
        columns.find(({ name, pk }) => (to === null ? pk === index + 1 : name.toLowerCase() === to.toLowerCase()))
          ?.name ?? [],
    );
    if (parentFields.length < parts.length) return [];
    return {
      fields: parts.map(({ from }) => from),
      parent: { name: parent },
      parentFields,
      onUpdate: referenceAction(first.on_update),
      onDelete: referenceAction(first.on_delete),
    };
  });
}

export function ignoresCase(database: Database, { parent, parentFields }: KeyReference): boolean {
  const sql = `select x.name from pragma_index_list(?) l, pragma_index_xinfo(l.name) x where l."unique" and upper(x.coll) = 'NOCASE'`;
  return select<{ name: string }>(database, sql, parent.name).some(({ name }) => parentFields.includes(name));
}
