/** Holds a workspace's filters against the tables that they may apply to. */
import type { FieldReference, Filter } from '../sql/filter';
import { findField } from '../sql/find-field';
import { firstError } from '../sql/parse-filter';
import { cachedFilter } from './filter-cache';
import type { SourceKind } from './metadata';
import { didYouMean, listed, ticked } from './wording';
import type { WorkspaceTable } from './workspace';
import type { WorkspaceProblem } from './workspace-problem';

/** A table as the side that is read has it. */
export interface Filterable {
  table: WorkspaceTable;
  kind: SourceKind | undefined;
  fields: string[];
}

type Subject = WorkspaceProblem['subject'];

/** Every table must have all of its fields. */
export function tableFilterProblems(text: string, tables: Filterable[]): WorkspaceProblem[] {
  const subject: Subject = { kind: 'tableFilter', text };
  const lacking = new Map<number, { reference: FieldReference; tables: Filterable[] }>();
  for (const table of tables) {
    for (const reference of missingFields(cachedFilter(text, table.kind), table)) {
      const known = lacking.get(reference.start) ?? { reference, tables: [] };
      known.tables.push(table);
      lacking.set(reference.start, known);
    }
  }
  const unknown = [...lacking.values()].map((it) => unknownField(subject, it.reference, it.tables, namesOf(it.tables)));
  return [...syntaxProblems(subject, tables), ...unknown];
}

/** The tables that have all of a global filter's fields. `complete` is whether the workspace has no others. */
export function fitGlobalFilter(
  text: string,
  tables: Filterable[],
  complete: boolean,
): { fitting: Filterable[]; problems: WorkspaceProblem[] } {
  const subject: Subject = { kind: 'globalFilter', text };
  const fits = tables.map((table) => {
    const own = cachedFilter(text, table.kind);
    // Written for another source's dialect, it is a mistake here only if this table has its fields.
    const filter = firstError(own) ? cachedFilter(text) : own;
    return { table, named: filter.fields.length, missing: missingFields(filter, table) };
  });
  const fitting = fits.filter(({ missing }) => missing.length === 0).map(({ table }) => table);
  const problems = syntaxProblems(subject, fitting);
  if (fitting.length === 0) {
    const [nearest] = fits.toSorted((a, b) => a.missing.length - b.missing.length);
    return {
      fitting,
      problems: nearest && complete ? [...problems, ...fitsNone(subject, nearest.missing, tables)] : problems,
    };
  }
  const partial = fits.filter(
    ({ table, named, missing }) => missing.length > 0 && missing.length < named && isGloballyFiltered(table),
  );
  if (partial.length > 0) {
    const fields = listed([...new Set(partial.flatMap(({ missing }) => missing.map(({ name }) => ticked(name))))]);
    const message = `The global filter ${ticked(text)} does not apply to ${namesOf(partial.map(({ table }) => table))}, for lack of ${fields}. Split it into a list, or add a table filter.`;
    problems.push({ code: 'partial-filter', severity: 'warning', message, subject });
  }
  return { fitting, problems };
}

export function isGloballyFiltered({ table }: Filterable): boolean {
  return table.skipped === undefined && table.filters.every(({ kind }) => kind !== 'table');
}

function fitsNone(subject: Subject, missing: FieldReference[], tables: Filterable[]): WorkspaceProblem[] {
  const nowhere = missing.filter((reference) =>
    tables.every(({ fields }) => findField(reference, fields) === undefined),
  );
  if (nowhere.length > 0) return nowhere.map((it) => unknownField(subject, it, tables, 'any table of the workspace'));
  const message = `No table of the workspace has all the fields of the global filter ${ticked(subject.text)}. Split it into a list.`;
  return [{ code: 'unknown-field', severity: 'error', message, subject }];
}

function missingFields(filter: Filter, { fields }: Filterable): FieldReference[] {
  return filter.fields.filter((reference) => findField(reference, fields) === undefined);
}

/** With no table to give a dialect, a filter need only be valid in one. */
function syntaxProblems(subject: Subject, tables: Filterable[]): WorkspaceProblem[] {
  const kinds = tables.length > 0 ? [...new Set(tables.map(({ kind }) => kind))] : [undefined];
  return kinds
    .flatMap((kind) => cachedFilter(subject.text, kind).problems)
    .map(({ code, severity, message, start, end }) => ({
      code,
      severity,
      message,
      subject,
      facts: { span: { start, end } },
    }));
}

function unknownField(
  subject: Subject,
  reference: FieldReference,
  tables: Filterable[],
  where: string,
): WorkspaceProblem {
  const { name, start, end } = reference;
  const choices = [...new Set(tables.flatMap(({ fields }) => fields))];
  const remedy = didYouMean(name, choices, 'Mend the name, or run `tidemark extract` if the field is new.');
  const message = `There is no field ${ticked(name)} in ${where}. ${remedy}`;
  return { code: 'unknown-field', severity: 'error', message, subject, facts: { name, choices, span: { start, end } } };
}

function namesOf(tables: Filterable[]): string {
  return listed([...new Set(tables.map(({ table }) => table.object.name))]);
}
