/** The log lacks the rows that a foreign key's action changed, so the changes that set one off are watched for. */
import { errorNumber } from '../common/database-failure';
import type { Querier } from './querier';
import { quoteName } from './quote';
import type { LogServer } from './log-server';

export interface TableName {
  database: string;
  table: string;
}

/** A table in which a delete, or an update of some columns, can change the followed one. */
export interface Ancestor extends TableName {
  deletes: boolean;
  /** In lower case. */
  columns: Set<string>;
}

export interface Cascades {
  ancestors: Ancestor[];
  /** The tables whose foreign keys the login may not see. */
  hidden: TableName[];
}

interface Reference {
  columns: string[];
  parent: TableName;
  parentColumns: string[];
  onDelete?: string;
  onUpdate?: string;
}

const NAME = '`(?:[^`]|``)+`';
const NAMES = `\\((${NAME}(?:, ?${NAME})*)\\)`;
const REFERENCE = new RegExp(
  `^ *CONSTRAINT ${NAME} FOREIGN KEY ${NAMES} REFERENCES (${NAME}(?:\\.${NAME})?) ${NAMES}(.*)`,
  'gm',
);
const DENIED = [1044, 1142];
const MISSING = [1049, 1146];

export async function cascadesInto(session: Querier, server: LogServer, table: string): Promise<Cascades> {
  // From 9.6 MySQL carries the actions out above InnoDB, and logs them.
  if (server.settings.get('innodb_native_foreign_keys') === 'OFF') return { ancestors: [], hidden: [] };
  await session.run('set sql_quote_show_create = 1');
  const ancestors = new Map<string, Ancestor>();
  const hidden = new Map<string, TableName>();
  const climb = async (child: TableName, watched?: Ancestor): Promise<void> => {
    const references = await referencesOf(session, child);
    if (!references) hidden.set(server.tableKey(child.database, child.table), child);
    for (const { columns, parent, parentColumns, onDelete, onUpdate } of references ?? []) {
      const setsWatched = !watched || columns.some((name) => watched.columns.has(name));
      const deletes = onDelete === 'CASCADE' ? (watched?.deletes ?? true) : onDelete !== undefined && setsWatched;
      const updated = onUpdate !== undefined && setsWatched ? parentColumns : [];
      const key = server.tableKey(parent.database, parent.table);
      const known = ancestors.get(key) ?? { ...parent, deletes: false, columns: new Set<string>() };
      if ((known.deletes || !deletes) && updated.every((name) => known.columns.has(name))) continue;
      const grown = { ...known, deletes: known.deletes || deletes, columns: new Set([...known.columns, ...updated]) };
      ancestors.set(key, grown);
      await climb(parent, grown);
    }
  };
  await climb({ database: server.database, table });
  return { ancestors: [...ancestors.values()], hidden: [...hidden.values()] };
}

/** From the table's definition, as `information_schema` hides the actions from a login that may only read. */
async function referencesOf(session: Querier, { database, table }: TableName): Promise<Reference[] | undefined> {
  try {
    const { rows } = await session.answer(`show create table ${quoteName(database)}.${quoteName(table)}`);
    return [...String(rows[0]?.[1]).matchAll(REFERENCE)].map(([, own = '', target = '', theirs = '', rules = '']) => {
      const [parent = '', parentDatabase = database] = namesIn(target).reverse();
      return {
        columns: namesIn(own.toLowerCase()),
        parent: { database: parentDatabase, table: parent },
        parentColumns: namesIn(theirs.toLowerCase()),
        onDelete: /ON DELETE (CASCADE|SET)/.exec(rules)?.[1],
        onUpdate: /ON UPDATE (CASCADE|SET)/.exec(rules)?.[1],
      };
    });
  } catch (error) {
    const number = errorNumber(error) ?? 0;
    if (DENIED.includes(number)) return undefined;
    if (MISSING.includes(number)) return [];
    throw error;
  }
}

function namesIn(list: string): string[] {
  return [...list.matchAll(new RegExp(NAME, 'g'))].map(([name]) => name.slice(1, -1).replaceAll('``', '`'));
}
