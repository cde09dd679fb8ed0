import type { ParameterReference } from '../../sql/filter';
import { diagnostic, type Scope } from '../diagnostics/diagnostic';
import { didYouMean } from '../diagnostics/wording';
import { cachedFilter } from '../sources/filter-cache';
import { placeInScalar } from '../yaml/scalar-place';
import type { ScalarNode } from '../yaml/tree';
import type { Findings } from './findings';

/** `known` holds the parameters' names in lower case. `used` is by default what the node has as a filter. */
export function missingParameter(
  node: ScalarNode,
  known: Set<string>,
  scope: () => Scope,
  findings: Findings,
  used: ParameterReference[] = cachedFilter(node.text, findings.kindOf(scope())).parameters,
): void {
  for (const reference of used) {
    const { name } = reference;
    if (known.has(name.toLowerCase())) continue;
    const remedy = didYouMean(name, known, `Add it under \`parameters\`, or run with \`--param ${name}=VALUE\`.`);
    const message = `The parameter \`${name}\` has no value. ${remedy}`;
    const facts = { name, span: { start: reference.start, end: reference.end } };
    findings.add({ ...diagnostic('missing-parameter', placeInScalar(node, reference), message, scope()), facts });
  }
}
