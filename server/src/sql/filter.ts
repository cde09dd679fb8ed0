/** The dialects whose own parser is not at hand, so that their syntax is checked only loosely. */
export type LooseDialect = 'mysql' | 'sqlite';

export type Dialect = 'postgres' | LooseDialect;

/** Offsets into a filter's text, in UTF-16 code units; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface FieldReference extends Span {
  /** As written, less its quotes. */
  name: string;
  quoted: boolean;
  /** The dialect ignores letter case, in quotes too. */
  anyCase?: boolean;
  /** It is spelt as a system column is. */
  system?: boolean;
}

export interface ParameterReference extends Span {
  /** As written, less its `$` signs. */
  name: string;
}

export interface FilterProblem extends Span {
  code:
    'sql-syntax' | 'not-a-condition' | 'quoted-parameter' | 'filter-too-large' | 'invalid-query' | 'unknown-sql-name';
  severity: 'error' | 'warning';
  message: string;
}

/** What a dialect's grammar makes of a condition. */
export interface Parsed {
  fields?: FieldReference[];
  problem?: FilterProblem;
}

/** One SQL condition, with what it refers to. */
export interface Filter {
  text: string;
  dialect: Dialect;
  /** Only names that must be fields of the filtered object; a name that a subquery could supply is left out. */
  fields: FieldReference[];
  /** Names such as `xmin`, which mean a field only where the object has one. Read them through `fieldsIn`. */
  systemNames?: FieldReference[];
  parameters: ParameterReference[];
  problems: FilterProblem[];
}

export function sqlSyntax({ start, end }: Span, message: string): FilterProblem {
  return { code: 'sql-syntax', severity: 'error', message, start, end };
}

export const MAX_DEPTH = 1000;

export function tooDeep({ start, end }: Span): FilterProblem {
  const message = `The filter is nested more than ${MAX_DEPTH} levels deep. Simplify it, or move it into a view.`;
  return { code: 'filter-too-large', severity: 'error', message, start, end };
}

/** The target is always PostgreSQL. */
export const TARGET_DIALECT: Dialect = 'postgres';
