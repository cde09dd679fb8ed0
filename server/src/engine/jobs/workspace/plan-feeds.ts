import type { CatalogObject, WorkspaceTable } from '../../../catalog/model/model';
import { withSourceNames } from '../../../catalog/model/target-names';
import { dialectOf } from '../../../catalog/sources/filter-cache';
import { groupBy } from '../../../common/group-by';
import type { FieldMetadata, ObjectName } from '../../../db/common/metadata';
import type { ObjectStructure, OwnType } from '../../../db/common/structure';
import { Failure } from '../../../protocol/failure';
import { TARGET_DIALECT, type Dialect } from '../../../sql/filter';
import { parseFilter } from '../../../sql/parse-filter';
import { qualifiedName } from '../../../sql/quote';
import type { ReadableTable } from '../../copies/readable-table';
import type { FilterValues, Parameters } from '../../read/parameters';
import { planLoad, type LoadPlan } from '../../read/plan';
import type { SchemaSnapshot } from '../../read/schema-snapshot';

/** One source object on its way into one sandbox table. */
export interface Feed extends WorkspaceTable {
  /** Its name in the run's report. */
  name: string;
  /** Its `condition` is the effective filter. */
  plan: LoadPlan;
  /** The object's own `where` alone. */
  bound?: string;
  dialect: Dialect;
  /** In a subset: the workspace's tables in other schemas, which references can lead through. */
  related: Feed[];
  /** The effective filter, with no variable's value in it. */
  shownFilter?: string;
  warnings: string[];
  /** Why its schema must not be populated. */
  refusal?: string;
  /** Those of its whole source. */
  structures: ObjectStructure[];
  /** Its fields as the source has them now, which a loaded copy can be nearer to than the metadata file is. */
  described?: FieldMetadata[];
  /** What it is read from under `readFrom: target`. */
  copy?: ReadableTable;
}

export interface FeedPlanning {
  snapshot: SchemaSnapshot;
  structures: ObjectStructure[];
  descendants: ObjectName[];
  parameters: Parameters;
  fromTarget: boolean;
}

/** Binds every filter, so that a missing value is found before anything is written. */
export function planFeed(table: WorkspaceTable, name: string, planning: FeedPlanning): Feed {
  const { snapshot, descendants, parameters, fromTarget } = planning;
  const { schema } = table;
  const object = withSourceNames(table.object);
  refuseSharedColumn(object);
  // The filters of a loaded copy are applied to a table, even if it is that of a file.
  const filtered = fromTarget
    ? { ...object, fields: object.fields.map((field) => ({ ...field, mask: undefined })) }
    : object;
  const planWith = (where: CatalogObject['where'], values: FilterValues = parameters, of = filtered): LoadPlan =>
    planLoad({ ...of, where, query: fromTarget ? undefined : of.query }, snapshot, descendants, values, {
      selectors: [],
      full: true,
    });
  const dialect = fromTarget ? TARGET_DIALECT : dialectOf(snapshot.metadata.kind);
  // A loaded copy has passed its object's `where` already.
  const own = fromTarget ? undefined : object.where;
  const filters = [own, ...table.filters.map(({ text }) => parseFilter(text, dialect))];
  const parts = filters.map((filter) => planWith(filter));
  const plan: LoadPlan = {
    ...planWith(own, parameters, object),
    name: { schema, table: table.table },
    table: qualifiedName(schema, table.table),
    condition: conditionOf(parts),
    filters: parts.flatMap((part) => part.filters),
    filterFields: [...new Set(parts.flatMap(({ filterFields }) => filterFields))],
    watermark: undefined,
  };
  const shownFilter = conditionOf(filters.map((filter) => planWith(filter, parameters.asWritten())));
  return {
    ...table,
    name,
    plan,
    bound: parts[0]?.condition,
    dialect,
    related: [],
    shownFilter,
    warnings: [],
    structures: planning.structures,
  };
}

/** `as` can tell two fields apart in the target, but not in a sandbox. */
function refuseSharedColumn({ name, fields }: CatalogObject): void {
  const columns = groupBy(
    fields.filter(({ enabled }) => enabled),
    ({ column }) => column,
  );
  const [first, second] = [...columns.values()].find(({ length }) => length > 1) ?? [];
  if (!first || !second) return;
  throw new Failure(
    `The fields "${first.metadata.name}" and "${second.metadata.name}" of ${name} would share the column ` +
      `"${first.column}" in a sandbox, which keeps the source's names. Disable one, or leave the object out of the workspace.`,
  );
}

function conditionOf(plans: LoadPlan[]): string | undefined {
  return plans.flatMap(({ condition }) => condition ?? []).join(' and ') || undefined;
}

/** An object that goes to several schemas has a report for each. */
export function reportNames(tables: WorkspaceTable[]): Map<WorkspaceTable, string> {
  const uses = new Map<string, number>();
  for (const { object } of tables) uses.set(object.name, (uses.get(object.name) ?? 0) + 1);
  const nameOf = ({ object: { name }, schema }: WorkspaceTable): string =>
    uses.get(name) === 1 ? name : `${name} (${schema})`;
  return new Map(tables.map((table) => [table, nameOf(table)]));
}

export function ownTypesOf({ structures, object: { metadata } }: Feed): OwnType[] {
  return structures.find(({ schema, name }) => schema === metadata.schema && name === metadata.name)?.ownTypes ?? [];
}
