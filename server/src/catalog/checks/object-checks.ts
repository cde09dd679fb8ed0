/** Mistakes in an object's `checks`. */
import { groupBy } from '../../common/group-by';
import { fieldsIn, findField } from '../../sql/find-field';
import type { Place, Scope } from '../diagnostics/diagnostic';
import { ticked } from '../diagnostics/wording';
import type { CatalogObject } from '../model/model';
import { CHECK_KEYS, CHECK_KINDS } from '../schema/check-schema';
import { TARGET_KIND, targetCondition } from '../sources/filter-cache';
import { mayBeManaged } from '../sources/levels';
import { fieldNamed } from '../sources/resolve-object';
import type { ResolvedSource } from '../sources/resolve-source';
import { placeInScalar } from '../yaml/scalar-place';
import { entriesOf, entryOf, itemsOf, scalarsOf, valueOf, type Path, type TreeNode } from '../yaml/tree';
import { placeFor, type Findings } from './findings';
import { missingParameter } from './missing-parameter';
import { sqlSyntax } from './sql-syntax';

/** What needs no metadata. `parameters` are the catalog's, in lower case. */
export function writtenChecks(
  { source, origins, objects }: ResolvedSource,
  parameters: Set<string>,
  findings: Findings,
): void {
  const uses = objects.flatMap(({ name, checks }) =>
    checks.flatMap((it) => (it.kind === 'condition' ? { name, node: it.condition } : [])),
  );
  const users = groupBy(uses, ({ node }) => node);
  for (const { value, path } of origins.layers) {
    for (const item of itemsOf(entryOf(value, 'checks')?.value)) {
      oneCheck(item, path, findings);
      for (const node of scalarsOf(valueOf(entriesOf(item), 'condition'))) {
        const scope = (): Scope => ({ source: source.name, objects: (users.get(node) ?? []).map(({ name }) => name) });
        sqlSyntax(node, scope, findings, TARGET_KIND);
        missingParameter(node, parameters, scope, findings, targetCondition(node.text).parameters);
      }
    }
  }
}

function oneCheck(item: TreeNode, path: Path, findings: Findings): void {
  const entries = entriesOf(item);
  // Anything else is reported as a wrong value, or as an unknown key.
  if ((item.kind !== 'map' && item.kind !== 'null') || entries.some(({ key }) => !Object.hasOwn(CHECK_KEYS, key.text)))
    return;
  const [first, ...others] = entries.filter(({ key, value }) => key.text !== 'severity' && value.kind !== 'null');
  if (!first) {
    const message = `This item checks nothing. Give it one of ${CHECK_KINDS.map(ticked).join(', ')}, with a value.`;
    return findings.atPath(path, 'invalid-check', entries[0]?.key ?? item, message);
  }
  for (const { key } of others) {
    findings.atPath(
      path,
      'invalid-check',
      key,
      `This item already has ${ticked(first.key.text)}. Give ${ticked(key.text)} an item of its own.`,
    );
  }
}

/** A check looks at the target's table, which has neither a disabled field nor, at a lower level, any row. */
export function uncheckable(object: CatalogObject, findings: Findings): void {
  if (object.checks.length === 0) return;
  if (!mayBeManaged(object)) {
    const phrase = (objects: string): string =>
      `No check runs on ${objects}: at the level ${ticked(object.level)} there is no table.`;
    return findings.forObject(object, 'no-effect', placeFor(object, 'level'), phrase, { severity: 'warning' });
  }
  for (const { name, place } of checkedFields(object)) {
    if (object.fields.find(({ metadata }) => metadata.name === name)?.enabled !== false) continue;
    const phrase = (objects: string): string =>
      `${ticked(name)} is disabled in ${objects}, but a check needs it. Enable it, or remove the check.`;
    findings.forObject(object, 'disabled-field', place, phrase, { facts: { name } });
  }
}

function checkedFields({ checks, metadata, fields }: CatalogObject): { name: string; place: Place }[] {
  const names = metadata.fields.map(({ name }) => name);
  return checks.flatMap((check) => {
    if (check.kind === 'minRows') return [];
    if (check.kind !== 'condition') {
      return check.fields.map((place) => ({
        name: fieldNamed(place.text, metadata, fields)?.metadata.name ?? '',
        place,
      }));
    }
    return fieldsIn(targetCondition(check.condition.text), names).map((reference) => ({
      name: findField(reference, names) ?? '',
      place: placeInScalar(check.condition, reference),
    }));
  });
}
