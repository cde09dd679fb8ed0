import type { Code, Severity } from '../diagnostics/codes';
import type { Facts } from '../diagnostics/diagnostic';

/** Something wrong with a population. A run tells it as text, and the checks find where its subject is written. */
export interface WorkspaceProblem {
  code: Code;
  severity: Severity;
  message: string;
  subject:
    | { kind: 'object'; text: string; schema: string; source: string }
    | { kind: 'globalFilter' | 'tableFilter' | 'filteredTable' | 'hintedTable' | 'wholeTable' | 'mask'; text: string };
  facts?: Facts;
  /** Present where only these schemas fail, and the workspace's others can be populated. */
  schemas?: string[];
}
