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
const SYSTEM_PERIOD = new RegExp(`^ *PERIOD FOR SYSTEM_TIME ${NAMES}`, 'm');
const DENIED = [1044, 1142];
const MISSING = [1049, 1146];

export async function cascadesInto(session: Querier, server: LogServer, table: string): Promise<Cascades> {
  // From 9.6 MySQL carries the actions out above InnoDB, and logs them.
  if (server.settings.get('innodb_native_foreign_keys') === 'OFF') return { ancestors: [], hidden: [] };
  await session.run('set sql_quote_show_create = 1');
  const ancestors = new Map<string, Ancestor>();
  const hidden = new Map<string, TableName>();
  const climb = async (child: TableName, watched?: Ancestor): Promise<void> => {
    const definition = await definitionOf(session, child);
    if (definition === undefined) return void hidden.set(server.tableKey(child.database, child.table), child);
    const rowEnd = rowEndIn(definition);
    if (rowEnd !== undefined && watched?.deletes) watched.columns.add(rowEnd);
    for (const { columns, parent, parentColumns, onDelete, onUpdate } of referencesIn(definition, child.database)) {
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

/** `information_schema` hides the actions from a login that may only read. Undefined where this is denied too. */
async function definitionOf(session: Querier, { database, table }: TableName): Promise<string | undefined> {
  try {
    return String((await session.answer(`show create table ${quoteName(database)}.${quoteName(table)}`)).rows[0]?.[1]);
  } catch (error) {
    const number = errorNumber(error) ?? 0;
    if (DENIED.includes(number)) return undefined;
    if (MISSING.includes(number)) return '';
    throw error;
  }
}

function referencesIn(definition: string, database: string): Reference[] {
  return [...definition.matchAll(REFERENCE)].map(([, own = '', target = '', theirs = '', rules = '']) => {
    const [parent = '', parentDatabase = database] = namesIn(target).reverse();
    return {
      columns: namesIn(own.toLowerCase()),
      parent: { database: parentDatabase, table: parent },
      parentColumns: namesIn(theirs.toLowerCase()),
      onDelete: /ON DELETE (CASCADE|SET)/.exec(rules)?.[1],
      onUpdate: /ON UPDATE (CASCADE|SET)/.exec(rules)?.[1],
    };
  });
}

/** A delete from a system-versioned table is logged as an update of this column. */
function rowEndIn(definition: string): string | undefined {
  if (!/^\).*WITH SYSTEM VERSIONING/m.test(definition)) return undefined;
  return namesIn(SYSTEM_PERIOD.exec(definition)?.[1]?.toLowerCase() ?? '')[1] ?? 'row_end';
}

function namesIn(list: string): string[] {
  return [...list.matchAll(new RegExp(NAME, 'g'))].map(([name]) => name.slice(1, -1).replaceAll('``', '`'));
}
