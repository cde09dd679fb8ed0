/** What tells an object from an earlier one of the same name. */
import { createHash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { groupBy } from '../../common/group-by';
import { errorNumber } from '../common/database-failure';
import type { Value } from '../common/session';
import type { LiveObject } from '../common/source';
import type { Connection } from './connection';

type Incarnation = Pick<LiveObject, 'incarnation' | 'refillsUnseen'>;

interface Creation {
  name: string;
  created: Value;
  /** In microseconds. */
  age: Value;
}

const CREATIONS = `select table_name as name, create_time as created,
    timestampdiff(microsecond, create_time, now(6)) as age
  from information_schema.tables where table_schema = database()`;

/** A definition is empty for a login without SHOW VIEW. */
const VIEWS = `select table_name as name, view_definition as definition
  from information_schema.views where table_schema = database() order by table_name`;

/** MariaDB's name for the list, and MySQL's. */
const INNODB_LISTS = ['innodb_sys_tables', 'innodb_tables'];
/** The server has no such list, or the login lacks PROCESS. */
const UNAVAILABLE = [1109, 1142, 1146, 1227];
/** A second, and what a file's time may lag behind the clock. */
const CREATION_STEP_MS = 1020;

/** By name. InnoDB's id is the best sign, as TRUNCATE changes it too. Other signs are the time of creation and a view's text. */
export async function incarnations(connection: Connection): Promise<Map<string, Incarnation>> {
  const ids = await innodbIds(connection);
  const creations = await connection.run<Creation>(CREATIONS);
  const views = await connection.run<{ name: string; definition: Value }>(VIEWS);
  const definitions = new Map(views.map(({ name, definition }) => [name, definition ?? '']));
  const created = new Map(creations.map((creation) => [creation.name, creation.created]));
  await outwaitCreation(creations.filter(({ name }) => !ids.has(name)));

  const signOf = (name: string): unknown[] => [ids.get(name) ?? created.get(name), definitions.get(name)];
  const incarnationOf = (name: string): Incarnation => {
    const used = new Set([name]);
    for (const user of used) {
      for (const other of namesIn(definitions.get(user) ?? '')) if (created.has(other)) used.add(other);
    }
    const signs = JSON.stringify([...used].map(signOf));
    return { incarnation: createHash('sha256').update(signs).digest('hex'), refillsUnseen: !ids.has(name) };
  };
  return new Map(creations.map(({ name }) => [name, incarnationOf(name)]));
}

/** By table, its id or those of its partitions. A name that InnoDB spells with escapes matches no table. */
async function innodbIds(connection: Connection): Promise<Map<string, string>> {
  for (const list of INNODB_LISTS) {
    try {
      const rows = await connection.run<{ name: string; id: string }>(
        `select substring_index(substring_index(name, '/', -1), '#', 1) as name, table_id as id
         from information_schema.${list}
         where cast(substring_index(name, '/', 1) as binary) = cast(database() as binary) order by table_id`,
      );
      return new Map(
        [...groupBy(rows, ({ name }) => name)].map(([name, parts]) => [name, parts.map(({ id }) => id).join()]),
      );
    } catch (error) {
      if (!UNAVAILABLE.includes(errorNumber(error) ?? 0)) throw error;
    }
  }
  return new Map();
}

/** The time is in whole seconds. Once its second is over, no table that replaces the one that is read can have it too. */
async function outwaitCreation(creations: Creation[]): Promise<void> {
  const ages = creations.map(({ age }) => Number(age ?? Infinity) / 1000).filter((age) => age >= 0);
  const youngest = ages.reduce((a, b) => Math.min(a, b), Infinity);
  if (youngest < CREATION_STEP_MS) await setTimeout(CREATION_STEP_MS - youngest);
}

/** The server writes each table in a view as `database`.`table`. */
function namesIn(definition: string): string[] {
  return [...definition.matchAll(/`\.`((?:[^`]|``)+)(?=`)/g)].map(([, name = '']) => name.replaceAll('``', '`'));
}
