import type { SourceMetadata } from '../metadata/metadata';
import type { CatalogObject } from '../model/model';
import { entryRelyingOn, goneOf, goneRemedy, undecided, whatBecameOf } from '../sources/gone-fields';
import type { Findings } from './findings';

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
