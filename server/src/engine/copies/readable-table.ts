import { displayName } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';
import { keepsVersions } from '../../catalog/model/strategies';
import { columnFor } from '../../catalog/model/target-names';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import { qualifiedName } from '../../sql/quote';
import { masksKnownTo, refuseOtherMasks } from '../masks/stored-masks';
import { loadedFields } from '../profiling/enabled-fields';
import { filterDigest } from '../read/plan';
import type { Project } from '../runtime/project';
import { refuseOtherTableName } from '../state/former-table';
import { refuseOtherNames, withLoadedNames } from '../state/held-columns';
import { endColumnOf, readTableState, type LastLoad } from '../state/tables';
import { asLastLoaded } from '../state/unfilled-columns';
import { isPresent, OWN_COLUMNS, type Column } from '../target/columns';
import { inspectTable } from '../target/inspect-table';
import { keyColumns } from '../target/keys';

/** Where an object's rows can be read in the target. */
export interface ReadableTable {
  object: CatalogObject;
  /** Quoted and qualified. */
  table: string;
  /** The condition that a row of it is one of the source's, and no deleted row or earlier version. */
  present: string;
  /** Those of its enabled fields, in the source's order. */
  columns: Column[];
  /** The source's names for `columns`, in their order. */
  fields: string[];
  /** The table's other columns, but for Tidemark's own: what disabled and removed fields left behind. */
  withheld: string[];
  /** Sorting by these gives the same order every time. Empty where there is no key. */
  order: Column[];
  warnings: string[];
  /** Absent for a copy that this run has loaded. */
  lastLoad?: LastLoad;
}

export function neverLoaded({ name }: CatalogObject): Failure {
  return new Failure(`${name} is managed, but the target has no loaded copy of it.`, {
    detail: { code: 'load-needed', object: name },
  });
}

/** A managed object's table, as its last load left it. It fails where the catalog now asks for other rows or more fields. */
export async function loadedTable(session: Session, project: Project, object: CatalogObject): Promise<ReadableTable> {
  const name = { schema: object.source.schema, table: object.table };
  const { lastLoad } = await readTableState(session, name);
  const table = asLastLoaded(await inspectTable(session, name), lastLoad);
  // A changed "table" can point at the rows of another object.
  if (lastLoad?.object !== displayName('', object.metadata) || !table?.isTable) {
    await refuseOtherTableName(session, object);
    throw neverLoaded(object);
  }
  refuseOtherRows(object, lastLoad);

  refuseOtherNames(object, lastLoad);
  const named = withLoadedNames(object, lastLoad);
  const fields = new Map(loadedFields(project, object, lastLoad).map((column) => [column.name, column.field]));
  const loaded = [...fields.keys()];
  refuseOtherMasks(object, loaded, lastLoad.masks, masksKnownTo(project, named));
  const listed = named.fields.filter(({ enabled }) => enabled).map(({ column }) => column);
  const columns = keyColumns(loaded, table.columns);
  const shown = new Set(columns.map((column) => column.name));
  if (shown.size === 0) throw neverLoaded(object);
  const kept = new Set(table.columns.map((column) => column.name));
  const excluded = new Set(lastLoad.excluded.map((field) => columnFor(named, field)));
  // A column that no load fills any more, and that was not disabled, is of a field that has left the source.
  const lacking = [...listed, ...loaded].find((it) => !shown.has(it) && (excluded.has(it) || !kept.has(it)));
  if (lacking !== undefined) {
    throw new Failure(
      `The loaded copy of ${object.name} lacks the field "${lacking}". Load it, or extract its source if that no longer has the field.`,
      { detail: { code: 'load-needed', object: object.name } },
    );
  }
  return {
    object,
    table: qualifiedName(name.schema, name.table),
    columns,
    fields: columns.map((column) => fields.get(column.name) ?? column.name),
    withheld: [...kept].filter((column) => !shown.has(column) && !OWN_COLUMNS.includes(column)),
    order: sortKey(named, columns),
    present: isPresent(endColumnOf(lastLoad, table)),
    lastLoad,
    warnings: await rejectedWarnings(session, object, lastLoad),
  };
}

function refuseOtherRows(object: CatalogObject, { filter, postponed }: LastLoad): void {
  const reasons =
    filter === filterDigest(object)
      ? postponed
      : [`its ${object.query ? 'query or ' : ''}"where" has changed since it was loaded`];
  if (reasons.length === 0) return;
  throw new Failure(`The loaded copy of ${object.name} is out of date, because ${reasons.join(', and ')}.`, {
    detail: { code: 'full-load-needed', object: object.name },
  });
}

/** Only an object with a `rejectionThreshold` can have had any. */
async function rejectedByLastLoad(session: Session, { name, rejectionThreshold }: CatalogObject): Promise<number> {
  if (rejectionThreshold === 0) return 0;
  const { rows } = await session.query(`select rejected from _tidemark.outcomes where kind = 'load' and name = $1`, [
    name,
  ]);
  return Number(rows[0]?.rejected ?? 0);
}

/** A load passes over a set's unchanged files, whose rejected rows are still missing. */
async function rejectedWarnings(session: Session, object: CatalogObject, { files }: LastLoad): Promise<string[]> {
  const { name } = object;
  const latest = await rejectedByLastLoad(session, object);
  const count = Math.max(latest, files?.rejected.reduce((sum, [, rows]) => sum + rows, 0) ?? 0);
  if (count === 0) return [];
  const rows = count === 1 ? '1 row' : `${count.toLocaleString('en')} rows`;
  return [
    `Its ${count === latest ? 'last load' : 'loads'} rejected ${rows}, as its rejectionThreshold allows. See "tidemark rejects ${name}".`,
  ];
}

/** Under `append` a key repeats, so the other columns break its ties. */
export function sortKey(object: CatalogObject, columns: Column[]): Column[] {
  const key = keyColumns(
    object.key.map((name) => columnFor(object, name)),
    columns,
  );
  if (key.length === 0 || !keepsVersions(object.mergeStrategy)) return key;
  return [...key, ...columns.filter((column) => !key.includes(column))];
}
