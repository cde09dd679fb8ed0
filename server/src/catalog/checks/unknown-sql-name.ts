/** Only warnings: the database may have what the metadata lacks. */
import type { FilterProblem } from '../../sql/filter';
import { relationNamed, scopesFrom } from '../../sql/name-scopes';
import { readFilter, type NameUse } from '../../sql/read-names';
import { isToken, tokenizeIn } from '../../sql/tokens';
import { diagnostic, type Scope } from '../diagnostics/diagnostic';
import { didYouMean, ticked } from '../diagnostics/wording';
import type { SourceMetadata } from '../metadata/metadata';
import type { CatalogObject } from '../model/model';
import { cachedFilter } from '../sources/filter-cache';
import { sqlContext } from '../sources/queries';
import { placeInScalar } from '../yaml/scalar-place';
import type { ScalarNode } from '../yaml/tree';
import type { Findings } from './findings';

/** Each suggestion is a pass over all objects. */
const MAX_REPORTED = 20;

export function unknownSqlNames(uses: NameUse[], metadata: SourceMetadata): FilterProblem[] {
  return uses
    .filter((use) => use.unknown && !use.isOuter)
    .slice(0, MAX_REPORTED)
    .map((use) => {
      const { start, end } = use.unknown?.token ?? use.token;
      return { code: 'unknown-sql-name', severity: 'warning', message: messageFor(use, metadata), start, end };
    });
}

/** The names in the subqueries of a filter of these objects. */
export function subqueryNames(
  node: ScalarNode,
  objects: CatalogObject[],
  metadata: SourceMetadata,
  scope: () => Scope,
  findings: Findings,
): void {
  if (!/select|table/i.test(node.text)) return;
  const { dialect, problems } = cachedFilter(node.text, metadata.kind);
  const filtered = objects.map((object) => object.metadata);
  if (problems.some(({ severity }) => severity === 'error') || filtered.some(({ kind }) => kind === 'file')) return;
  if (!tokenizeIn(dialect, node.text).some((token) => isToken(token, 'select', 'table'))) return;
  for (const problem of unknownSqlNames(readFilter(node.text, filtered, sqlContext(metadata)), metadata)) {
    findings.add(diagnostic(problem.code, placeInScalar(node, problem), problem.message, scope()));
  }
}

function messageFor({ unknown, name, qualifier, scope }: NameUse, { objects }: SourceMetadata): string {
  const relations = scopesFrom(scope).flatMap((each) => each.relations);
  const extract = 'If it is new, extract the source again.';
  if (unknown?.what === 'table') {
    const names = objects.flatMap((object) => (object.kind === 'query' || object.name === name ? [] : object.name));
    const written = qualifier === undefined ? name : `${qualifier}.${name}`;
    return `The source has no table or view ${ticked(written)}. ${didYouMean(name, names, extract)}`;
  }
  if (unknown?.what === 'alias') {
    const names = relations.flatMap((relation) => relation.name ?? []);
    return `No table here is called ${ticked(qualifier ?? '')}. ${didYouMean(qualifier ?? '', names, 'Add it after FROM.')}`;
  }
  const own = relationNamed(scope, qualifier);
  const names = (own ? [own] : relations).flatMap(({ columns }) => columns.flatMap((column) => column.name ?? []));
  const subject = qualifier === undefined ? 'No table here has a' : `${ticked(qualifier)} has no`;
  return `${subject} column ${ticked(name)}. ${didYouMean(name, names, extract)}`;
}
