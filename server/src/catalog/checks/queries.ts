/** What can be told of a source's query objects from their texts. */
import { capabilitiesOf } from '../../db/registry';
import type { FilterProblem } from '../../sql/filter';
import type { Query } from '../../sql/parse-query';
import { readQuery } from '../../sql/read-names';
import { diagnostic, type Diagnostic, type Scope } from '../diagnostics/diagnostic';
import { listed, ticked } from '../diagnostics/wording';
import { displayName, entryName } from '../metadata/names';
import type { Catalog } from '../model/model';
import { applyLayers } from '../sources/layering';
import {
  QUERY_KEYS,
  queryDigest,
  queryEntries,
  queryOf,
  sqlContext,
  storedNamed,
  type QueryEntry,
} from '../sources/queries';
import { settingOf } from '../sources/resolve-object';
import type { ResolvedSource } from '../sources/resolve-source';
import { revealedFields } from '../sources/revealed-fields';
import { placeInScalar } from '../yaml/scalar-place';
import { entriesOf } from '../yaml/tree';
import type { Findings } from './findings';
import { missingParameter } from './missing-parameter';
import { unknownSqlNames } from './unknown-sql-name';

export function checkQueries(
  catalog: Catalog,
  resolved: ResolvedSource,
  parameters: Set<string>,
  findings: Findings,
): void {
  misplacedQueries(resolved, findings);
  const { source, origins, metadata, kind, objects, matches } = resolved;
  const defaults = applyLayers(origins.layers.filter((layer) => layer.kind === 'defaults')).fields;
  for (const entry of queryEntries(origins)) {
    const { name, layer, node, file } = entry;
    const matched = matches.get(layer.key.text) ?? [];
    const scope = (): Scope => ({ source: source.name, objects: matched.map((it) => displayName(source.name, it)) });
    const refuse = (place: typeof node, message: string): void =>
      findings.add(diagnostic('invalid-query', place, message, scope()));
    const twins = metadata ? storedNamed(metadata, name) : [];
    const unread = file === undefined ? undefined : catalog.sqlFiles?.get(file)?.problem;
    if (kind !== undefined && !capabilitiesOf({ kind }).runsQueries) {
      refuse(node, `${source.name} reads files, which run no SQL. Load them, and query their tables in the target.`);
    } else if (twins.length > 0) {
      const remedy = 'Give the query another name; `table` can still name its table in the target.';
      refuse(layer.key, `${ticked(name)} is already the name of ${listed(twins.map(entryName))}. ${remedy}`);
    } else if (unread !== undefined) refuse(node, unread);
    else {
      const query = kind === undefined ? undefined : queryOf(catalog, entry, kind);
      if (!query) continue;
      const isSound = query.problems.every(({ severity }) => severity !== 'error');
      const unknown =
        metadata && isSound ? unknownSqlNames(readQuery(query.text, sqlContext(metadata)).uses, metadata) : [];
      for (const problem of [...query.problems, ...unknown]) findings.add(placed(problem, entry, query, scope()));
      const whole = { start: 0, end: node.text.length };
      const used = query.parameters.map((it) => (file === undefined ? it : { ...it, ...whole }));
      missingParameter(node, parameters, scope, findings, used);
      if (!metadata || !isSound || settingOf(applyLayers([layer]), 'enabled') === false) continue;
      const object = objects.find((it) => it.metadata === matched[0]);
      if (object?.metadata.query?.digest !== queryDigest(query)) {
        const state = object
          ? 'The query has changed since its fields were recorded'
          : "The query's fields are not recorded yet";
        findings.add(
          diagnostic('stale-query', layer.key, `${state}. Run \`tidemark extract ${source.name}\`.`, scope()),
        );
      } else if (object.enabled) {
        for (const { message } of revealedFields(object, objects, defaults)) {
          findings.add(diagnostic('revealed-field', layer.key, message, scope()));
        }
      }
    }
  }
}

function misplacedQueries({ origins }: ResolvedSource, findings: Findings): void {
  for (const { kind, parts, path, value } of origins.layers) {
    const [first, second] = entriesOf(value).filter(
      (it) => QUERY_KEYS.includes(it.key.text) && it.value.kind !== 'null',
    );
    if (first && (kind !== 'exact' || parts.length > 1)) {
      const message = 'A query needs an entry of its own under `objects`, whose name has no schema and no `*`.';
      findings.atPath(path, 'invalid-query', first.key, message);
    } else if (second && second.key.text !== first?.key.text) {
      findings.atPath(path, 'invalid-query', second.key, 'A query has `sql` or `sqlFile`. Remove one of them.');
    }
  }
}

/** What is wrong in a file is marked on its name, with the line and column. */
function placed(problem: FilterProblem, { node, file }: QueryEntry, { text }: Query, scope: Scope): Diagnostic {
  const { code, severity, message, start } = problem;
  if (file === undefined) return { ...diagnostic(code, placeInScalar(node, problem), message, scope), severity };
  const lines = text.slice(0, start).split('\n');
  const at = `${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  return { ...diagnostic(code, node, `${at}: ${message}`, scope), severity };
}
