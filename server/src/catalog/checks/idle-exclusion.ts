import { groupBy } from '../../common/group-by';
import { nearestName, ticked } from '../diagnostics/wording';
import { excludes, goneOf } from '../sources/gone-fields';
import { fieldsMatching } from '../sources/resolve-fields';
import type { ResolvedSource } from '../sources/resolve-source';
import type { Findings } from './findings';

/** An inherited exclusion may name an absent field. One that fits no object, but nearly fits a loaded field, is a slip. */
export function idleExclusion({ objects, metadata: source }: ResolvedSource, findings: Findings): void {
  const uses = objects
    .filter(({ enabled }) => enabled)
    .flatMap((object) =>
      object.origins.fields.filter(({ layer }) => layer.kind !== 'exact').map((entry) => ({ object, entry })),
    );
  for (const [key, group] of groupBy(uses, ({ entry }) => entry.key)) {
    if (!excludes(group[0]?.entry.value)) continue;
    if (objects.some(({ metadata }) => fieldsMatching(key.text, metadata.fields).length > 0)) continue;
    for (const { object } of group) {
      if (goneOf(source, object.metadata).some(({ name }) => name === key.text)) continue;
      const loaded = object.fields.filter(({ enabled }) => enabled).map(({ metadata }) => metadata.name);
      const near = nearestName(key.text, loaded);
      if (near === undefined) continue;
      const phrase = (names: string): string =>
        `No object has a field ${ticked(key.text)}, so this keeps nothing out. Did you mean ${ticked(near)}, which is loaded from ${names}?`;
      findings.forObject(object, 'unknown-field', key, phrase, {
        severity: 'warning',
        facts: { name: key.text, choices: [near] },
      });
    }
  }
}
