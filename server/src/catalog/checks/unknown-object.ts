import type { ObjectName } from '../../db/common/metadata';
import { diagnostic } from '../diagnostics/diagnostic';
import { didYouMean, listed, nearestName, ticked } from '../diagnostics/wording';
import type { SourceMetadata } from '../metadata/metadata';
import { entryName } from '../metadata/names';
import { ObjectIndex } from '../metadata/object-index';
import type { CatalogObject } from '../model/model';
import type { Layer } from '../model/origins';
import { OBJECT_KEYS } from '../schema/schema';
import { readValue } from '../schema/values';
import { excludes } from '../sources/gone-fields';
import { QUERY_KEYS } from '../sources/queries';
import { fieldsMatching } from '../sources/resolve-fields';
import type { ResolvedSource } from '../sources/resolve-source';
import { entriesOf, entryOf } from '../yaml/tree';
import type { Findings } from './findings';

/** Each suggestion is a pass over all objects, and a renamed schema makes every entry unknown at once. */
const MAX_SUGGESTIONS = 20;

export function unknownObject(resolved: ResolvedSource, findings: Findings): void {
  const { source, origins, metadata, matches } = resolved;
  if (!metadata) return;
  const extract = `If it is new, run \`tidemark extract ${source.name}\`.`;
  let suggestions = 0;
  let guards = 0;
  const unlisted = resolved.objects.filter(
    (object) => object.enabled && object.origins.layers.every(({ kind }) => kind !== 'exact'),
  );
  const former = new ObjectIndex(formerObjects(metadata));
  const ownEntries = new Set(origins.layers.flatMap(({ kind, parts }) => (kind === 'exact' ? former.find(parts) : [])));
  const isQuery = ({ kind, value }: Layer): boolean =>
    kind === 'exact' && QUERY_KEYS.some((name) => entryOf(value, name)?.value.kind === 'scalar');
  for (const layer of origins.layers.filter((it) => it.parts.length > 0 && !isQuery(it))) {
    const { kind, key, parts, path } = layer;
    const found = matches.get(key.text) ?? [];
    const lost = former.find(parts).filter((object) => kind === 'exact' || !ownEntries.has(object));
    if (kind === 'glob' && lost.length > 0) {
      if (disables(layer)) continue;
      const message = `${tell(lost)} Nothing in the target is dropped.`;
      findings.atPath(path, 'unknown-object', key, message, { severity: 'warning' });
    } else if (kind === 'glob' && found.length === 0) {
      const message = `No object of ${source.name} matches ${ticked(key.text)}. Fix the glob, or run \`tidemark extract ${source.name}\`.`;
      findings.atPath(path, 'unknown-object', key, message, { severity: 'warning' });
    } else if (found.length === 0) {
      const candidates = suggestions++ < MAX_SUGGESTIONS ? metadata.objects : [];
      const names = candidates.map((object) => entryName(parts.length > 1 ? object : { name: object.name }));
      const message =
        lost.length > 0
          ? `${tell(lost)} Its table in the target is kept. Fix or remove this entry.`
          : `${source.name} has no object ${ticked(key.text)}. ${didYouMean(key.text, names, extract)}`;
      const successor = lost[0]?.renamedTo;
      const renamed = unlisted.filter((object) => entryName(object.metadata) === successor);
      const blocked = holdsBack(layer) ? [...renamed, ...blockedBy(layer, unlisted, guards++)] : [];
      const scope = { source: source.name, objects: blocked.map(({ name }) => name) };
      findings.add({ ...diagnostic('unknown-object', key, message, scope), facts: { renamedTo: successor } });
    } else if (kind === 'exact' && found.length > 1) {
      const message = `${ticked(key.text)} fits ${listed(found.map(entryName))}. Write the full name of one.`;
      findings.atPath(path, 'ambiguous-name', key, message, { facts: { choices: found.map(entryName) } });
    }
  }
}

type FormerObject = ObjectName & { renamedTo?: string };

function formerObjects({ drift = [] }: SourceMetadata): FormerObject[] {
  return drift.flatMap((change) => {
    if (change.kind === 'object-renamed') return { ...change.from, renamedTo: entryName(change.object) };
    return change.kind === 'object-removed' ? change.object : [];
  });
}

function tell(lost: FormerObject[]): string {
  const [only] = lost;
  const names = listed(lost.map(entryName));
  if (!only || lost.length > 1) return `${names} were removed or renamed.`;
  return only.renamedTo === undefined ? `${names} was removed.` : `${names} was renamed to ${only.renamedTo}.`;
}

function disables({ value }: Layer): boolean {
  return readValue(OBJECT_KEYS.enabled, entryOf(value, 'enabled')?.value) === false;
}

function holdsBack({ value }: Layer): boolean {
  return ['fields', 'where', 'enabled'].some((name) => entryOf(value, name));
}

/**
 * An entry that holds data back holds nothing back once its name is misspelt or its table renamed, while a glob still
 * loads that table. So it blocks the objects that it was likely written for.
 */
function blockedBy({ key, parts, value }: Layer, unlisted: CatalogObject[], earlier: number): CatalogObject[] {
  // Past the point of looking, one entry blocks every candidate for all the rest.
  if (earlier >= MAX_SUGGESTIONS) return earlier === MAX_SUGGESTIONS ? unlisted : [];
  const written = ({ metadata }: CatalogObject): string =>
    entryName(parts.length > 1 ? metadata : { name: metadata.name });
  const nearest = nearestName(key.text, unlisted.map(written));
  const excluded = entriesOf(entryOf(value, 'fields')?.value)
    .filter((field) => field.key.text !== '*')
    .filter((field) => excludes(field.value));
  const exposes = (object: CatalogObject): boolean => {
    const loaded = object.fields.filter(({ enabled }) => enabled).map(({ metadata }) => metadata);
    return excluded.some((field) => fieldsMatching(field.key.text, loaded).length > 0);
  };
  return unlisted.filter((object) => written(object) === nearest || (excluded.length > 0 && exposes(object)));
}
