import { diagnostic, type Scope } from '../diagnostic';
import { cachedFilter } from '../filter-cache';
import type { Findings } from '../findings';
import { placeInScalar } from '../scalar-place';
import type { ScalarNode } from '../tree';
import { didYouMean } from '../wording';

/** `known` holds the parameters' names in lower case. */
export function missingParameter(node: ScalarNode, known: Set<string>, scope: () => Scope, findings: Findings): void {
  for (const reference of cachedFilter(node.text, findings.kindOf(scope())).parameters) {
    const { name } = reference;
    if (known.has(name.toLowerCase())) continue;
    const remedy = didYouMean(name, known, `Add it under \`parameters\`, or run with \`--param ${name}=VALUE\`.`);
    const message = `The parameter \`${name}\` has no value. ${remedy}`;
    const facts = { name, span: { start: reference.start, end: reference.end } };
    findings.add({ ...diagnostic('missing-parameter', placeInScalar(node, reference), message, scope()), facts });
  }
}
