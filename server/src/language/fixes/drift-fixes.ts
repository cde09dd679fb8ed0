/** Fixes that follow a change in the source. */
import type { Diagnostic } from '../../catalog/diagnostics/diagnostic';
import { listed } from '../../catalog/diagnostics/wording';
import type { CatalogObject } from '../../catalog/model/model';
import { fieldsNamed, isFieldGlob } from '../../catalog/sources/resolve-fields';
import { groupBy } from '../../common/group-by';
import type { CatalogChange } from '../../protocol/edits';
import type { FileEdit, Fix, FixContext, Proposal } from './fix';
import { markedNode, type Marked } from './marked-node';
import { nearestField, sqlName } from './name-fixes';
import { replaceText } from './replace-text';

/** Rewrites every line that the rename broke, but for those that other objects inherit and still need. */
export function followFieldRename(context: FixContext): Fix[] {
  const { catalog, analysis, found, facts } = context;
  const { name, renamedTo } = facts;
  if (name === undefined || renamedTo === undefined) return [];
  const users = (analysis.objects.get(found.scope.source ?? '') ?? []).filter(({ origins }) => origins.layers[0]);
  const sites = analysis.diagnostics
    .filter((other) => other.scope.source === found.scope.source && other.facts?.renamedTo === renamedTo)
    .filter((other) => other.facts?.name?.toLowerCase() === name.toLowerCase())
    .flatMap((other) => {
      const marked = markedNode(catalog.documents.get(other.file)?.root, other);
      return marked && canRewrite(marked, other, users) ? { marked, other } : [];
    });
  if (!sites.some(({ other }) => other.file === found.file && other.start === found.start)) return [];
  const edits = [...groupBy(sites, ({ marked }) => `${marked.node.start}:${marked.node.file}`).values()].flatMap(
    (group) => (group[0] ? rewrite(group[0].marked, renamedTo, ...group.map(({ other }) => other)) : []),
  );
  return [{ title: `Rename ${name} to ${renamedTo} everywhere`, preferred: true, edits }];
}

function canRewrite({ node, entry, siblings }: Marked, { facts }: Diagnostic, users: CatalogObject[]): boolean {
  const taken = siblings.some(({ key }) => key.text === facts?.renamedTo);
  if (node === entry.key && (taken || isFieldGlob(node.text, []))) return false;
  const isHere = ({ file, start }: { file: string; start: number }): boolean =>
    file === entry.key.file && start === entry.key.start;
  return !users.some(
    ({ origins, metadata }) =>
      [...origins.fields, ...origins.settings.values()].some(({ key }) => isHere(key)) &&
      fieldsNamed(facts?.name ?? '', metadata.fields).length > 0,
  );
}

function rewrite(marked: Marked, name: string, ...uses: Diagnostic[]): FileEdit[] {
  const spans = [
    ...new Map(uses.flatMap(({ facts }) => (facts?.span ? [[facts.span.start, facts.span]] : []))).values(),
  ];
  if (spans.length === 0) return [replaceText(marked, name)];
  const edits = spans.map((span) => replaceText(marked, sqlName(name), span));
  if (edits.length === 1 || marked.node.style !== 'plain' || edits.every(({ text }) => text === sqlName(name))) {
    return edits;
  }
  // The scalar needs quotes now, and only one edit can put them round it.
  const whole = spans
    .toSorted((a, b) => b.start - a.start)
    .reduce((text, { start, end }) => text.slice(0, start) + sqlName(name) + text.slice(end), marked.node.text);
  return [replaceText(marked, whole)];
}

/** Settles, in each object's own entry, what takes the place of a field that an inherited entry names. */
export function settleGoneField({ facts: { successors = [] }, objects }: FixContext): Proposal[] {
  const changes = objects.flatMap(({ source, name: object }) =>
    successors.map((field): CatalogChange => ({
      kind: 'object',
      source: source.name,
      object,
      setting: ['fields', field, 'enabled'],
      value: false,
    })),
  );
  return changes.length > 0 ? [{ title: `Disable ${listed(successors)}`, changes }] : [];
}

export function followObjectRename({ marked, facts: { renamedTo } }: FixContext): Fix[] {
  if (!marked || renamedTo === undefined || marked.siblings.some(({ key }) => key.text === renamedTo)) return [];
  return [{ title: `Rename to ${renamedTo}`, edits: [replaceText(marked, renamedTo)] }];
}

/** The nearest name is only a guess, of no use once the source has said what happened. */
export function guessField(context: FixContext): Fix[] {
  return context.facts.renamedTo === undefined && !context.facts.successors ? nearestField(context) : [];
}
