import type { FilterProblem } from '../../sql/filter';
import { diagnostic, type Scope } from '../diagnostics/diagnostic';
import { cachedFilter } from '../sources/filter-cache';
import { placeInScalar } from '../yaml/scalar-place';
import type { ScalarNode } from '../yaml/tree';
import { FILTER_CUT, filterCut } from './filter-cut';
import type { Findings } from './findings';

/** Places what the SQL parser found wrong with a filter, unless the cause is that YAML cut it short. */
export function sqlSyntax(
  node: ScalarNode,
  scope: () => Scope,
  findings: Findings,
  kind = findings.kindOf(scope()),
): void {
  const cut = filterCut(node, kind);
  if (cut) {
    findings.add(diagnostic('filter-cut', cut, FILTER_CUT, scope()));
    return;
  }
  placeSqlProblems(node, cachedFilter(node.text, kind).problems, scope, findings);
}

export function placeSqlProblems(
  node: ScalarNode,
  problems: FilterProblem[],
  scope: () => Scope,
  findings: Findings,
): void {
  for (const problem of problems) {
    const place = placeInScalar(node, problem);
    const facts = { span: { start: problem.start, end: problem.end } };
    findings.add({ ...diagnostic(problem.code, place, problem.message, scope()), severity: problem.severity, facts });
  }
}
