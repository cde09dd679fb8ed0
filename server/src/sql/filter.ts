export type Dialect = 'postgres' | 'mysql' | 'sqlite';

/** Offsets into a filter's text, in UTF-16 code units; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface FieldReference extends Span {
  /** As written, less its quotes. */
  name: string;
  quoted: boolean;
}

export interface ParameterReference extends Span {
  /** As written, less its `$` signs. */
  name: string;
}

export interface FilterProblem extends Span {
  code: 'sql-syntax' | 'not-a-condition' | 'quoted-parameter' | 'filter-too-large';
  severity: 'error' | 'warning';
  message: string;
}

/** One SQL condition, with what it refers to. */
export interface Filter {
  text: string;
  dialect: Dialect;
  /** Only names that must be fields of the filtered object; a name that a subquery could supply is left out. */
  fields: FieldReference[];
  parameters: ParameterReference[];
  problems: FilterProblem[];
}
