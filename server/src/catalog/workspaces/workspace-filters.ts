/** Holds a workspace's filters against the tables that they may apply to. */
import type { SourceKind } from '../../db/common/metadata';
import type { FieldReference } from '../../sql/filter';
import { fieldsIn, findField } from '../../sql/find-field';
import { firstError } from '../../sql/parse-filter';
import { didYouMean, listed, ticked } from '../diagnostics/wording';
import type { WorkspaceTable } from '../model/model';
import { cachedFilter } from '../sources/filter-cache';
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
    for (const reference of missingFields(text, table)) {
      const known = lacking.get(reference.start) ?? { reference, tables: [] };
      known.tables.push(table);
      lacking.set(reference.start, known);
    }
  }
  const unknown = [...lacking.values()].map((it) => unknownField(subject, it.reference, it.tables, namesOf(it.tables)));
  return [...syntaxProblems(subject, tables), ...unknown];
}

/** The tables that have all of a global filter's fields. `ifNone` says why there are none, if that is so. */
export function fitGlobalFilter(
  text: string,
  tables: Filterable[],
): { fitting: Filterable[]; problems: WorkspaceProblem[]; ifNone: WorkspaceProblem[] } {
  const subject: Subject = { kind: 'globalFilter', text };
  const fits = tables.map((table) => ({ table, missing: missingFields(text, table) }));
  const fitting = fits.filter(({ missing }) => missing.length === 0).map(({ table }) => table);
  const problems = syntaxProblems(subject, fitting);
  const [nearest] = fitting.length === 0 ? fits.toSorted((a, b) => a.missing.length - b.missing.length) : [];
  return { fitting, problems, ifNone: nearest ? fitsNone(subject, nearest.missing, tables) : [] };
}

export function isGloballyFiltered({ table }: Filterable): boolean {
  return table.skipped === undefined && !table.whole && table.filters.every(({ kind }) => kind !== 'table');
}

function fitsNone(subject: Subject, missing: FieldReference[], tables: Filterable[]): WorkspaceProblem[] {
  const nowhere = missing.filter((reference) =>
    tables.every(({ fields }) => findField(reference, fields) === undefined),
  );
  if (nowhere.length > 0) return nowhere.map((it) => unknownField(subject, it, tables, 'any table of the workspace'));
  const message = `No table of the workspace has all the fields of the global filter ${ticked(subject.text)}. Split it into a list.`;
  return [{ code: 'unknown-field', severity: 'error', message, subject }];
}

/** Written for another source's dialect, a global filter is a mistake here only if this table has its fields. */
export function fieldsOfFilter(text: string, { kind, fields }: Filterable): FieldReference[] {
  const own = cachedFilter(text, kind);
  return fieldsIn(firstError(own) ? cachedFilter(text) : own, fields);
}

export function missingFields(text: string, table: Filterable): FieldReference[] {
  return fieldsOfFilter(text, table).filter((reference) => findField(reference, table.fields) === undefined);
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
  const remedy = didYouMean(name, choices, 'Fix the name, or run `tidemark extract` if the field is new.');
  const message = `There is no field ${ticked(name)} in ${where}. ${remedy}`;
  return { code: 'unknown-field', severity: 'error', message, subject, facts: { name, choices, span: { start, end } } };
}

function namesOf(tables: Filterable[]): string {
  return listed([...new Set(tables.map(({ table }) => table.object.name))]);
}
