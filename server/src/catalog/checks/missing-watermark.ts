import { groupBy } from '../../common/group-by';
import { globMatches, partText } from '../../common/name-pattern';
import type { CatalogObject, MergeStrategy } from '../model/model';
import type { Layer } from '../model/origins';
import { isFileSet, needsWatermark } from '../model/strategies';
import { applyLayers } from '../sources/layering';
import { mayBeManaged } from '../sources/levels';
import { settingOf } from '../sources/resolve-object';
import type { ResolvedSource } from '../sources/resolve-source';
import { entryOf } from '../yaml/tree';
import { placeFor, type Findings } from './findings';

const DECIDING_KEYS = ['enabled', 'mergeStrategy', 'watermark', 'options', 'level'];

export function missingWatermark(object: CatalogObject, findings: Findings): void {
  if (!mayBeManaged(object)) return;
  if (!needsWatermark(object.mergeStrategy) || object.origins.settings.has('watermark') || isFileSet(object)) return;
  const phrase = (objects: string): string => describe(object.mergeStrategy, objects);
  findings.forObject(object, 'missing-watermark', placeFor(object, 'mergeStrategy'), phrase);
}

/** Before there is metadata, an exact entry shows it too, as long as no other entry might have a say. */
export function missingWatermarkByName({ metadata, origins, source }: ResolvedSource, findings: Findings): void {
  if (metadata) return;
  const byKind = groupBy(origins.layers, ({ kind }) => kind);
  const globs = (byKind.get('glob') ?? []).filter(({ value }) => DECIDING_KEYS.some((key) => entryOf(value, key)));
  for (const [name, [layer, namesake]] of groupBy(byKind.get('exact') ?? [], objectName)) {
    if (!layer || namesake || globs.some(({ parts }) => globMatches(parts.at(-1) ?? [], name))) continue;
    const layered = applyLayers([...(byKind.get('defaults') ?? []), layer]);
    const strategy = settingOf(layered, 'mergeStrategy');
    if (!strategy || !needsWatermark(strategy) || layered.settings.has('watermark')) continue;
    if (settingOf(layered, 'enabled') === false || layered.options.has('files')) continue;
    const level = settingOf(layered, 'level');
    if (!mayBeManaged(level ? { level, levelIsDefault: false } : source)) continue;
    const place = entryOf(layer.value, 'mergeStrategy')?.value ?? layer.key;
    findings.atPath(layer.path, 'missing-watermark', place, describe(strategy, layer.key.text));
  }
}

function objectName({ parts }: Layer): string {
  return partText(parts.at(-1) ?? []).toLowerCase();
}

function describe(strategy: MergeStrategy, objects: string): string {
  return `\`mergeStrategy: ${strategy}\` needs a watermark for ${objects}. Set \`watermark\` to a timestamp, date or integer field that rises when a row changes.`;
}
