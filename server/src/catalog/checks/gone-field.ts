import type { Findings } from '../findings';
import { entryRelyingOn, goneOf, goneRemedy, undecided } from '../gone-fields';
import type { SourceMetadata } from '../metadata';
import type { CatalogObject } from '../model';
import { ticked } from '../wording';

export function goneField(object: CatalogObject, findings: Findings, source: SourceMetadata | undefined): void {
  for (const gone of goneOf(source, object.metadata)) {
    const entry = entryRelyingOn(object, gone);
    if (!entry) continue;
    const { name, renamedTo } = gone;
    const remedy = goneRemedy(object, gone);
    const facts = { name, renamedTo, successors: undecided(object, gone) };
    const phrase = (objects: string): string => `${whatBecameOf(name, renamedTo, objects)} ${remedy}`;
    findings.forObject(object, 'unknown-field', entry.key, phrase, { facts });
  }
}

export function whatBecameOf(name: string, renamedTo: string | undefined, objects: string): string {
  const fate = renamedTo === undefined ? 'removed from' : `renamed to ${ticked(renamedTo)} in`;
  return `Field ${ticked(name)} was ${fate} ${objects}.`;
}
