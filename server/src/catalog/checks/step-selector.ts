/** What the selectors of a batch's step name. */
import { isGlob, matchPart, parseName, partText, type NamePart } from '../../common/name-pattern';
import { didYouMean, listed, ticked } from '../diagnostics/wording';
import { displayName } from '../metadata/names';
import { ObjectIndex } from '../metadata/object-index';
import type { Analysis, Catalog } from '../model/model';
import type { JobStepKind } from '../model/workspace';
import { selectorSources } from '../sources/selectors';
import { placeInScalar } from '../yaml/scalar-place';
import type { Path, ScalarNode } from '../yaml/tree';
import type { Findings } from './findings';
import { unknownName } from './unknown-name';

export interface StepContext {
  catalog: Catalog;
  known: Omit<Analysis, 'diagnostics'>;
  path: Path;
  findings: Findings;
}

export function stepSelector(kind: JobStepKind, node: ScalarNode, context: StepContext): void {
  const { catalog, path, findings } = context;
  const [first, ...rest] = parseName(node.text) ?? [];
  const [sources, replications] = [[...catalog.sources.keys()], [...catalog.replications.keys()]];
  if (kind === 'populate') {
    if (catalog.workspaces.has(node.text)) return;
    return unknownName('workspace', node.text, catalog.workspaces.keys(), node, path, findings);
  }
  const owners = {
    extract: [...sources, ...replications],
    merge: replications,
    load: sources,
    verify: sources,
    publish: sources,
  }[kind];
  if (!first || (kind === 'extract' && owners.includes(node.text))) return;
  const owner = kind === 'extract' && rest.length > 0 ? [node.text] : first;
  if (matchPart(owner, owners, String).length === 0) {
    const name = partText(owner);
    const place = node.text.startsWith(name) ? placeInScalar(node, { start: 0, end: name.length }) : node;
    return unknownName(kind === 'merge' ? 'replication' : 'source', name, owners, place, path, findings);
  }
  if (kind === 'publish' && (rest.length === 0 || [first, ...rest].some(isGlob))) {
    return findings.atPath(path, 'invalid-value', node, '`publish` takes one object, written as `source.object`.');
  }
  if (rest.length > 0) (kind === 'merge' ? replicatedTable : sourceObject)(node, first, rest, context);
}

function replicatedTable(node: ScalarNode, first: NamePart, [name = []]: NamePart[], context: StepContext): void {
  const tables = matchPart(first, [...context.known.replications.values()], (it) => it.name).flatMap((it) => it.tables);
  if (matchPart(name, tables, ({ staging }) => staging.name).length > 0) return;
  unknownObject(
    node,
    tables.map((table) => table.name),
    context,
  );
}

function sourceObject(node: ScalarNode, first: NamePart, rest: NamePart[], context: StepContext): void {
  const { catalog, known, path, findings } = context;
  const sources = selectorSources(catalog, node.text);
  if (sources.some(({ name }) => !known.objects.has(name))) return;
  const all = sources.flatMap(({ name }) => known.objects.get(name) ?? []);
  const named = all.map((object) => ({ schema: object.metadata.schema, name: object.metadata.name, object }));
  const found = new ObjectIndex(named).find(rest).map(({ object }) => object);
  const enabled = found.filter((object) => object.enabled).map(({ name }) => name);
  if (found.length === 0) {
    const written = all.map(({ source, metadata }) =>
      displayName(source.name, rest.length > 1 ? metadata : { name: metadata.name }),
    );
    unknownObject(node, written, context);
  } else if (enabled.length === 0) {
    const message = `${ticked(node.text)} selects nothing that is enabled. Enable it under the source's \`objects\`.`;
    findings.atPath(path, 'disabled-object', node, message);
  } else if (enabled.length > 1 && ![first, ...rest].some(isGlob)) {
    const message = `${ticked(node.text)} fits ${listed(enabled)}. Write the full name of one.`;
    findings.atPath(path, 'ambiguous-name', node, message, { facts: { choices: enabled } });
  }
}

function unknownObject(node: ScalarNode, choices: string[], { path, findings }: StepContext): void {
  const remedy = didYouMean(node.text, choices, 'Fix the name, or run `tidemark extract` if it is new.');
  const facts = { name: node.text, choices };
  findings.atPath(path, 'unknown-object', node, `Nothing matches ${ticked(node.text)}. ${remedy}`, { facts });
}
