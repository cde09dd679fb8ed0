/** Finds the tables that a filter was meant for, and that would be copied without it. */
import { groupBy } from '../../common/group-by';
import type { FieldReference } from '../../sql/filter';
import { findField } from '../../sql/find-field';
import { listed, ticked } from '../diagnostics/wording';
import { nameKey, showName } from '../metadata/drift';
import type { GoneField } from '../metadata/metadata';
import type { WorkspaceTable } from '../model/model';
import type { TableFilter } from '../model/workspace';
import { goneOf, whatBecameOf } from '../sources/gone-fields';
import { fieldsOfFilter, isGloballyFiltered, missingFields, type Filterable } from './workspace-filters';
import { tablesNamed } from './workspace-objects';
import type { WorkspaceProblem } from './workspace-problem';

type LostField = Omit<GoneField, 'object'>;

const ENTIRE = 'The table filter `true` takes every row.';

/** Call it once every table has its filters, and before any is skipped for having none. */
export function unappliedGlobalFilter(
  text: string,
  tables: Filterable[],
  skipsUnfiltered: boolean,
): WorkspaceProblem[] {
  const others = tables.filter((it) => isGloballyFiltered(it) && !it.table.filters.some((own) => own.text === text));
  const problems: WorkspaceProblem[] = [];
  const partial: Filterable[] = [];
  for (const it of others) {
    const { history, metadata } = it.table.object;
    const lost =
      lostGlobalFilter(text, it, goneOf(history, metadata)) ?? inOtherCase(text, it) ?? disabledInCopy(text, it);
    if (lost) problems.push(lost);
    else if (fitsPartly(text, it)) partial.push(it);
  }
  // A filter that fits no table is reported as that.
  if (!tables.some((it) => missingFields(text, it).length === 0)) return problems;
  const byFate = groupBy(partial, ({ table }) => skipsUnfiltered && table.filters.length === 0);
  return [...problems, ...[...byFate].map(([isLeftOut, group]) => partialFilter(text, group, isLeftOut))];
}

/** Another global filter on the field that took the lost one's place is the catalog's answer to the change. */
export function lostGlobalFilter(text: string, it: Filterable, lost: LostField[]): WorkspaceProblem | undefined {
  if (!isGloballyFiltered(it)) return undefined;
  const filtered = filteredFields(it);
  const names = lost.map(({ name }) => name);
  for (const reference of missingFields(text, it)) {
    const field = lost.find(({ name }) => name === findField(reference, names));
    if (!field) continue;
    const { name, renamedTo, successors } = field;
    if ((renamedTo === undefined ? successors : [renamedTo]).some((heir) => filtered.has(heir))) continue;
    const remedy = `Add a global filter on the field's new name, or give the table a table filter. ${ENTIRE}`;
    return lostAt(text, reference, it, whatBecameOf(name, renamedTo, it.table.object.name), remedy);
  }
  return undefined;
}

/** A field stays the same field in another letter case, so no history has it as gone. A name in quotes misses it then. */
function inOtherCase(text: string, it: Filterable): WorkspaceProblem | undefined {
  const filtered = filteredFields(it);
  for (const reference of missingFields(text, it)) {
    const name = findField({ ...reference, anyCase: true }, it.fields);
    if (name === undefined || filtered.has(name)) continue;
    const cause = `Field ${ticked(reference.name)} is spelt ${ticked(name)} in ${it.table.object.name}.`;
    return lostAt(text, reference, it, cause, 'Write the name without quotes, or give the table a table filter.');
  }
  return undefined;
}

function disabledInCopy(text: string, it: Filterable): WorkspaceProblem | undefined {
  const { fields, name } = it.table.object;
  const all = fields.map(({ metadata }) => metadata.name);
  const [reference] = missingFields(text, it);
  if (!reference || missingFields(text, { ...it, fields: all }).length > 0) return undefined;
  const cause = `Field ${ticked(reference.name)} is disabled in ${name}, and its loaded copy does not have it.`;
  return lostAt(
    text,
    reference,
    it,
    cause,
    'Enable the field, set `readFrom: source`, or give the table a table filter.',
  );
}

function lostAt(
  text: string,
  { start, end }: FieldReference,
  { table }: Filterable,
  cause: string,
  remedy: string,
): WorkspaceProblem {
  return {
    code: 'lost-filter',
    severity: 'error',
    message: `${cause} So the global filter cannot be applied to that table. ${remedy}`,
    subject: { kind: 'globalFilter', text },
    facts: { span: { start, end } },
    schemas: [table.schema],
  };
}

/** Whether the table has a field of the filter that none of its own filters looks at. */
function fitsPartly(text: string, it: Filterable): boolean {
  const filtered = filteredFields(it);
  return presentFields(text, it).some((name) => !filtered.has(name));
}

function partialFilter(text: string, tables: Filterable[], isLeftOut: boolean): WorkspaceProblem {
  const fields = new Set(tables.flatMap((it) => missingFields(text, it).map(({ name }) => ticked(name))));
  const objects = new Set(tables.map(({ table }) => table.object.name));
  return {
    code: 'partial-filter',
    severity: isLeftOut ? 'warning' : 'error',
    message:
      `The global filter ${ticked(text)} does not apply to ${listed([...objects])}, for lack of ${listed([...fields])}. ` +
      `Split it into a list, or add a table filter. ${ENTIRE}`,
    subject: { kind: 'globalFilter', text },
    schemas: tables.map(({ table }) => table.schema),
  };
}

function filteredFields(it: Filterable): Set<string> {
  return new Set(it.table.filters.flatMap(({ text }) => presentFields(text, it)));
}

function presentFields(text: string, it: Filterable): string[] {
  return fieldsOfFilter(text, it).flatMap((reference) => findField(reference, it.fields) ?? []);
}

/** A name that still fits other tables, as a glob does, hides that one of its tables was renamed. */
export function lostTableFilter(
  { filter = 'true', tables: names }: TableFilter,
  tables: Filterable[],
): WorkspaceProblem[] {
  const formers = new Map<WorkspaceTable, WorkspaceTable>();
  for (const it of tables.filter(isGloballyFiltered)) {
    const { object } = it.table;
    if (!object.history?.goneObjects?.length || missingFields(filter, it).length > 0) continue;
    const key = nameKey(object.metadata);
    for (const { schema, name, successors } of object.history.goneObjects) {
      if (!successors.some((successor) => nameKey(successor) === key)) continue;
      const metadata = { ...object.metadata, schema, name };
      formers.set({ ...it.table, table: name, object: { ...object, metadata } }, it.table);
    }
  }
  if (formers.size === 0) return [];
  const present = tables.map(({ table }) => table);
  // A name that fits no table is reported as that.
  return names
    .filter((text) => tablesNamed(text, present).length > 0)
    .flatMap((text) =>
      tablesNamed(text, [...present, ...formers.keys()]).flatMap((former): WorkspaceProblem | [] => {
        const table = formers.get(former);
        if (!table) return [];
        return {
          code: 'lost-filter',
          severity: 'error',
          message:
            `${table.object.name} has taken the place of ${showName(former.object.metadata)}, and ${ticked(text)} does not ` +
            `fit its name. Add it to \`tables\`, or give it another table filter. ${ENTIRE}`,
          subject: { kind: 'filteredTable', text },
          schemas: [table.schema],
        };
      }),
    );
}
