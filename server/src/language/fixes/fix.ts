import type { Diagnostic, Facts, Place } from '../../catalog/diagnostics/diagnostic';
import type { Analysis, Catalog, CatalogObject } from '../../catalog/model/model';
import type { CatalogChange } from '../../protocol/edits';
import type { Marked } from './marked-node';

export interface FileEdit extends Place {
  text: string;
}

export interface Fix {
  title: string;
  /** Safe to apply without a look at the others. */
  preferred?: boolean;
  edits: FileEdit[];
}

/** A fix as text edits, or by its meaning where it sets or removes a key. */
export type Proposal = Fix | (Omit<Fix, 'edits'> & { changes: CatalogChange[] });

export interface FixContext {
  catalog: Catalog;
  analysis: Analysis;
  found: Diagnostic;
  facts: Facts;
  /** The whole of the diagnostic's file. */
  text: string;
  marked?: Marked;
  /** Those that the diagnostic concerns. */
  objects: CatalogObject[];
}

export type Fixer = (context: FixContext) => Proposal[];
