import { variableNames } from '../../common/variables';
import type { Catalog } from '../model/model';
import { TEXT_KEYS } from '../schema/temporal-settings';

/** Each `${NAME}` that a run may fill in, sorted. The editor hands a job the secrets of these and no others. */
export function catalogVariables({ connections, parameters, workspaces, temporal }: Catalog): string[] {
  const texts = [
    ...connections.values(),
    ...parameters.values(),
    ...[...workspaces.values()].flatMap(({ settings }) => [...settings.parameters.values()]),
    ...TEXT_KEYS.map((key) => temporal?.[key] ?? ''),
  ];
  return [...new Set(texts.flat().flatMap(variableNames))].sort();
}
