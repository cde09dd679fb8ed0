import type { CatalogObject } from '../../catalog/model/model';
import { defaultLoadStrategy, needsWatermark } from '../../catalog/model/strategies';
import { settingOf } from '../../catalog/sources/resolve-object';
import type { SettingValue } from '../../protocol/edits';

/** By setting, its new value, or `undefined` for its default. */
export type NewSettings = Record<string, SettingValue | undefined>;

/** What has an object read in full with no watermark. A merge strategy that can do without one stays. */
export function fullLoadSettings({ mergeStrategy, origins }: CatalogObject): NewSettings {
  const strategy = needsWatermark(mergeStrategy) ? 'full' : mergeStrategy;
  const reads = settingOf(origins, 'loadStrategy') ?? defaultLoadStrategy(strategy);
  return {
    ...(strategy !== mergeStrategy && { mergeStrategy: strategy }),
    ...(reads !== 'full' && { loadStrategy: 'full' }),
    ...(origins.settings.has('watermark') && { watermark: undefined }),
    ...(origins.settings.has('lookback') && { lookback: undefined }),
  };
}
