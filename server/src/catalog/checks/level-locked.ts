import { groupBy } from '../../common/group-by';
import { diagnostic } from '../diagnostics/diagnostic';
import type { Catalog } from '../model/model';
import { OBJECT_KEYS } from '../schema/schema';
import { readValue } from '../schema/values';
import { levelRefusal } from '../sources/levels';
import type { ResolvedSource } from '../sources/resolve-source';
import { entryOf } from '../yaml/tree';
import type { Findings } from './findings';

/** Blocks everything: with settings that contradict each other, no job can tell which of them to record. */
export function lockedDefault({ levels, origins }: Catalog, findings: Findings): void {
  const refusal = levelRefusal(levels, levels.default);
  const node = origins.levels.get('default')?.value;
  if (refusal && node) findings.add(diagnostic('level-locked', node, refusal, {}));
}

/** Only a written level is judged, as the files can't show the one that a source keeps from an earlier default. */
export function levelLocked({ levels }: Catalog, resolved: ResolvedSource, findings: Findings): void {
  if (!(levels.lockToManaged || levels.lockDefault) || levelRefusal(levels, levels.default)) return;
  const { source, origins, objects } = resolved;
  const inherited = origins.settings.get('level')?.value;
  const written = [inherited, ...origins.layers.map((layer) => entryOf(layer.value, 'level')?.value)];
  const refused = [...new Set(written)].flatMap((node) => {
    const level = readValue(OBJECT_KEYS.level, node);
    const refusal = level && levelRefusal(levels, level);
    return node && refusal ? { node, refusal } : [];
  });
  if (refused.length === 0) return;
  const users = groupBy(objects, (object) => object.origins.settings.get('level')?.value ?? inherited);
  for (const { node, refusal } of refused) {
    const scope = { source: source.name, objects: (users.get(node) ?? []).map(({ name }) => name) };
    findings.add(diagnostic('level-locked', node, refusal, scope));
  }
}
