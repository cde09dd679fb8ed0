import type { Origin } from '../../catalog/model/origins';
import { scalarsOf } from '../../catalog/yaml/tree';
import { BUILT_IN, type SettingCell } from '../../protocol/grid';

/** A setting as it is written, so that a wrong value is seen too, or else what holds without it. */
export function settingCell(origin: Origin | undefined, fallback?: string): SettingCell | undefined {
  if (!origin) return fallback ? { text: fallback, inherited: BUILT_IN } : undefined;
  const { value, layer } = origin;
  const text =
    value.kind === 'map'
      ? '{…}'
      : scalarsOf(value)
          .map((scalar) => scalar.text)
          .join(', ');
  if (layer.kind === 'exact') return { text };
  return { text, inherited: layer.kind === 'defaults' ? "the source's defaults" : `the entry ${layer.key.text}` };
}
