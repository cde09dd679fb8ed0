/** Puts the advice on an object's key, watermark and strategy together. */
import type { CatalogObject } from '../../../catalog/model/model';
import type { Layer } from '../../../catalog/model/origins';
import { resolveObject } from '../../../catalog/sources/resolve-object';
import type { TreeNode } from '../../../catalog/yaml/tree';
import { nodeOf } from '../../../language/edits/print';
import type { NewSettings } from '../../../language/fixes/full-load';
import type { Suggestion } from '../../../protocol/advice';
import type { SettingValue } from '../../../protocol/edits';
import type { Evidence } from './evidence';
import { adviseKey } from './key-advice';
import { loadSettingsOf } from './load-settings';
import { adviseStrategy } from './strategy-advice';
import { watermarkCandidates } from './watermark-advice';

const DISABLED = 'It is disabled, so its rows were not read and nothing is proposed. Enable it for advice.';

/** `keys` are those that were measured. */
export function suggestionFor(evidence: Evidence, keys: string[][], kind: string): Suggestion {
  const { object, measures } = evidence;
  const key = adviseKey(evidence, keys);
  const candidates = watermarkCandidates(evidence);
  const strategy = object.enabled
    ? adviseStrategy(evidence, key, candidates)
    : { settings: {}, reasons: [DISABLED], warnings: [] };
  const isNewKey = object.key.length === 0 && key.key.length > 0;
  const wanted: NewSettings = {
    ...(isNewKey && { candidateKey: key.key.length > 1 ? key.key : key.key[0] }),
    ...strategy.settings,
  };
  const written = (setting: string): SettingValue => valueOf(object.origins.settings.get(setting)?.value);
  const settings = Object.entries(wanted).filter(([setting, value]) => (value ?? null) !== written(setting));
  const advised = loadSettingsOf(withSettings(object, kind, settings));
  const candidate = candidates.find(({ field }) => field === advised.watermark) ?? candidates[0] ?? null;
  const onWatermark = candidate?.reasons.join(' ') ?? 'No field looks like a watermark.';
  return {
    ...withoutAdvice(object),
    ...advised,
    watermarkCandidate: candidate,
    measured: measures ? { rows: measures.rows, complete: measures.complete } : null,
    reasons: [...strategy.reasons, ...key.reasons, ...(candidate || !advised.watermark ? [onWatermark] : [])],
    warnings: [...key.warnings, ...strategy.warnings],
    changes: settings.map(([setting, value]) => ({
      kind: 'object',
      source: object.source.name,
      object: object.name,
      setting: [setting],
      value,
    })),
    replaces: settings
      .map(([setting, value]) => ({ setting, from: written(setting), to: value ?? null }))
      .filter(({ from }) => from !== null),
  };
}

export function withoutAdvice(object: CatalogObject): Suggestion {
  return {
    name: object.name,
    enabled: object.enabled,
    estimatedRows: object.metadata.estimatedRows ?? null,
    ...loadSettingsOf(object),
    watermarkCandidate: null,
    measured: null,
    reasons: [],
    warnings: [],
    changes: [],
    replaces: [],
  };
}

/** The object as the catalog resolves it with these settings laid over its own. */
function withSettings(
  object: CatalogObject,
  kind: string,
  settings: [string, SettingValue | undefined][],
): CatalogObject {
  const last = object.origins.layers.at(-1);
  if (!last || settings.length === 0) return object;
  const layer: Layer = {
    ...last,
    value: nodeOf(Object.fromEntries(settings.map(([key, value]) => [key, value ?? null]))),
  };
  return resolveObject(object.source, kind, object.metadata, [...object.origins.layers, layer]);
}

function valueOf(node: TreeNode | undefined): SettingValue {
  return node?.kind === 'scalar' ? node.text : null;
}
