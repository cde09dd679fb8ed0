/** Fixes that put the right name in place of a wrong one. */
import { nearestName } from '../../catalog/diagnostics/wording';
import { entryName } from '../../catalog/metadata/names';
import { BUILT_IN_PARAMETERS } from '../../catalog/schema/schema';
import { nearestType } from '../../catalog/schema/target-type';
import { cachedFilter, dialectOf } from '../../catalog/sources/filter-cache';
import { parseName } from '../../common/name-pattern';
import type { Dialect } from '../../sql/filter';
import { foldName } from '../../sql/find-field';
import { quoteNameIn } from '../../sql/quote';
import { declarationsOf } from '../names/occurrences';
import { filterKindAt } from '../populations';
import { spotAt, valueNames } from '../sites';
import type { Fix, FixContext } from './fix';
import { replaceText } from './replace-text';

const MAX_CHOICES = 8;

export function nearestChoice(context: FixContext): Fix[] {
  return nearest(context, context.facts.choices ?? []);
}

/** The likely one first. */
export function everyChoice(context: FixContext): Fix[] {
  const [likely] = nearestChoice(context);
  const all = eachChoice(context).filter(({ title }) => title !== likely?.title);
  return likely ? [likely, ...all] : all;
}

export function eachChoice(context: FixContext): Fix[] {
  return (context.facts.choices ?? []).slice(0, MAX_CHOICES).flatMap((choice) => changeTo(context, choice, false));
}

export function nearestConnection(context: FixContext): Fix[] {
  // A source's own name is marked when it has no `connection`, and changing that would change its target schema.
  return context.marked?.node === context.marked?.entry.key ? [] : nearest(context, context.catalog.connections.keys());
}

export function nearestObject(context: FixContext): Fix[] {
  const { analysis, found, marked } = context;
  if (found.scope.replication !== undefined || context.facts.choices) return nearestChoice(context);
  const qualified = (parseName(marked?.node.text ?? '')?.length ?? 0) > 1;
  const objects = analysis.objects.get(found.scope.source ?? '') ?? [];
  return nearest(
    context,
    objects.map(({ metadata }) => entryName(qualified ? metadata : { name: metadata.name })),
  );
}

export function nearestField(context: FixContext): Fix[] {
  const { facts, objects } = context;
  const names = facts.choices ?? objects[0]?.metadata.fields.map(({ name }) => name) ?? [];
  const name = nearestName(facts.name ?? '', names);
  return name === undefined ? [] : changeTo(context, facts.span ? sqlName(name, dialectAt(context)) : name, true);
}

function dialectAt({ catalog, analysis, found, objects }: FixContext): Dialect | undefined {
  const site = spotAt(catalog, { file: found.file, offset: found.start })?.site;
  if (site && valueNames(site) === 'workspaceFilter') return dialectOf(filterKindAt(catalog, analysis, site));
  return objects[0]?.where?.dialect;
}

export function nearestParameter(context: FixContext): Fix[] {
  const declared = declarationsOf(context.catalog, 'parameter').map(({ entry }) => entry.key.text);
  const name = nearestName(context.facts.name ?? '', [...declared, ...BUILT_IN_PARAMETERS]);
  return name === undefined ? [] : changeTo(context, `$${name}`, true);
}

export function likelyType(context: FixContext): Fix[] {
  const { marked } = context;
  const type = marked?.entry.key.text === 'type' ? nearestType(marked.node.text) : undefined;
  return type === undefined ? [] : changeTo(context, type, true);
}

function nearest(context: FixContext, candidates: Iterable<string>): Fix[] {
  const name = context.marked && nearestName(context.marked.node.text, candidates);
  return name === undefined ? [] : changeTo(context, name, true);
}

function changeTo({ marked, facts, found }: FixContext, text: string, preferred: boolean): Fix[] {
  if (!marked) return [];
  // On a key, `invalid-value` is about the map or list below it.
  const isKey = marked.node === marked.entry.key;
  if (isKey && (found.code === 'invalid-value' || marked.siblings.some(({ key }) => key.text === text))) return [];
  return [{ title: `Change to ${text}`, preferred, edits: [replaceText(marked, text, facts.span)] }];
}

/** Bare only where the parser reads it back as that very field, which a keyword such as `user` is not. */
export function sqlName(name: string, dialect: Dialect = 'postgres'): string {
  const { fields, problems } = cachedFilter(`${name} = 1`, dialect);
  const keepsItsCase = dialect !== 'postgres' || foldName(name) === name;
  return problems.length === 0 && fields[0]?.name === name && keepsItsCase ? name : quoteNameIn(dialect, name);
}
