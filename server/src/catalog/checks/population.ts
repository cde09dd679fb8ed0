/** Marks what is wrong with a population at the place where it is written. */
import { diagnostic, type Scope } from '../diagnostics/diagnostic';
import { ticked } from '../diagnostics/wording';
import { targetName } from '../metadata/names';
import { isSet } from '../workspaces/read-workspace';
import type { WorkspaceProblem } from '../workspaces/workspace-problem';
import { placeInScalar } from '../yaml/scalar-place';
import {
  entriesOf,
  entriesUnder,
  itemsOf,
  scalarsOf,
  valueOf,
  type Entry,
  type Path,
  type ScalarNode,
} from '../yaml/tree';
import { FILTER_CUT, filterCut } from './filter-cut';
import type { Findings } from './findings';

const NEEDED_KEYS = { tableFilters: ['filter', 'tables'], hints: ['tables'] };

/** An item with a part left out would be dropped, and its tables copied unfiltered. */
export function incompleteItems(entries: Entry[], path: Path, findings: Findings): void {
  for (const [list, keys] of Object.entries(NEEDED_KEYS)) {
    for (const item of itemsOf(valueOf(entries, list)).filter(({ kind }) => kind === 'map')) {
      const has = (name: string): boolean => isSet(entriesOf(item), name);
      const isSample = has('percent') || has('limit');
      for (const key of keys.filter((name) => !has(name) && !(name === 'filter' && isSample))) {
        const message = `Each item of ${ticked(list)} needs ${ticked(key)}. Add it, or take the item out.`;
        findings.atPath(path, 'missing-setting', entriesOf(item)[0]?.key ?? item, message);
      }
    }
  }
}

export function filterNodes(entries: Entry[]): ScalarNode[] {
  return [...scalarsOf(valueOf(entries, 'globalFilter')), ...inItems(entries, 'tableFilters', 'filter')];
}

/** A problem whose subject is not among these entries is someone else's to report. */
export function placeProblems(problems: WorkspaceProblem[], entries: Entry[], scope: Scope, findings: Findings): void {
  const cut = new Set<ScalarNode>();
  for (const node of filterNodes(entries)) {
    const place = filterCut(node);
    if (!place) continue;
    cut.add(node);
    findings.add(diagnostic('filter-cut', place, FILTER_CUT, scope));
  }
  for (const { code, severity, message, subject, facts } of problems) {
    for (const node of candidates(subject, entries).filter((it) => it.text === subject.text && !cut.has(it))) {
      const place = facts?.span ? placeInScalar(node, facts.span) : node;
      findings.add({ ...diagnostic(code, place, message, scope), severity, facts });
    }
  }
}

function candidates(subject: WorkspaceProblem['subject'], entries: Entry[]): ScalarNode[] {
  switch (subject.kind) {
    case 'object':
      return entriesUnder(entries, 'schemas')
        .filter(({ key }) => targetName(key.text) === subject.schema)
        .flatMap(({ value }) => scalarsOf(valueOf(entriesOf(value), subject.source)));
    case 'globalFilter':
      return scalarsOf(valueOf(entries, 'globalFilter'));
    case 'tableFilter':
      return inItems(entries, 'tableFilters', 'filter');
    case 'filteredTable':
      return inItems(entries, 'tableFilters', 'tables');
    case 'wholeTable':
      return scalarsOf(valueOf(entries, 'whole'));
    case 'mask':
      return entriesUnder(entries, 'masks').map(({ key }) => key);
    case 'hintedTable':
      return inItems(entries, 'hints', 'tables');
  }
}

function inItems(entries: Entry[], list: string, key: string): ScalarNode[] {
  return itemsOf(valueOf(entries, list)).flatMap((item) => scalarsOf(valueOf(entriesOf(item), key)));
}
