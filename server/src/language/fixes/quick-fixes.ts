import type { Diagnostic } from '../../catalog/diagnostics/diagnostic';
import type { Analysis, Catalog } from '../../catalog/model/model';
import { Failure } from '../../protocol/failure';
import { planEdits } from '../edits/plan-edits';
import type { Fix, FixContext, Proposal } from './fix';
import { FIXERS } from './fixers';
import { markedNode } from './marked-node';

/** The ways to fix one diagnostic, the likeliest first. */
export function quickFixes(catalog: Catalog, analysis: Analysis, found: Diagnostic): Fix[] {
  const document = catalog.documents.get(found.file);
  if (!document) return [];
  const concerned = new Set(found.scope.objects);
  const context: FixContext = {
    catalog,
    analysis,
    found,
    facts: found.facts ?? {},
    text: document.text,
    marked: markedNode(document.root, found),
    objects: (analysis.objects.get(found.scope.source ?? '') ?? []).filter(({ name }) => concerned.has(name)),
  };
  const proposals = FIXERS[found.code]?.fixers.flatMap((fixer) => fixer(context)) ?? [];
  return proposals.flatMap((proposal) => planned(proposal, context)).filter(({ edits }) => edits.length > 0);
}

/** A change that can't be made in this file is not offered. */
function planned(proposal: Proposal, { catalog, analysis }: FixContext): Fix[] {
  if ('edits' in proposal) return [proposal];
  const { changes, ...fix } = proposal;
  try {
    return [{ ...fix, edits: planEdits(catalog, analysis, changes) }];
  } catch (error) {
    if (error instanceof Failure) return [];
    throw error;
  }
}
