import { diagnostic, type Scope } from '../diagnostics/diagnostic';
import type { ResolvedSource } from '../sources/resolve-source';
import { entryOf } from '../yaml/tree';
import type { Findings } from './findings';
import { sqlSyntax } from './sql-syntax';

/** A mask may have been meant to follow a faulty reference, so one blocks every object, but not the extraction that could mend it. */
export function references(
  { source, origins, objects, referenceProblems = [] }: ResolvedSource,
  findings: Findings,
): void {
  const scope = (): Scope => ({
    source: source.name,
    objects: objects.filter(({ enabled }) => enabled).map(({ name }) => name),
  });
  for (const { code, place, message, facts } of referenceProblems)
    findings.add({ ...diagnostic(code, place, message, scope()), facts });
  for (const item of origins.references) {
    const where = entryOf(item, 'where')?.value;
    if (where?.kind === 'scalar') sqlSyntax(where, scope, findings);
  }
}
