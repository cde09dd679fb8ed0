import { variableNames } from '../../common/variables';
import type { Catalog } from '../model/model';
import { TEXT_KEYS } from '../schema/temporal-settings';

/** Each `${NAME}` that a run may fill in, sorted. The editor hands a job the secrets of these and no others. */
export function catalogVariables(catalog: Catalog): string[] {
  const { connections, parameters, workspaces, temporal, batches, notifications } = catalog;
  const steps = [...batches.values()].flatMap((batch) => batch.steps);
  const texts = [
    ...connections.values(),
    ...parameters.values(),
    ...[...workspaces.values()].flatMap(({ settings }) => [...settings.parameters.values()]),
    ...TEXT_KEYS.map((key) => temporal?.[key] ?? ''),
    ...steps.flatMap((step) => (step.kind === 'run' ? Object.values(step.request.env ?? {}) : [])),
    ...[...notifications.values()].flatMap(({ channel }) => Object.values(channel ?? {})),
    catalog.maskSecret ?? '',
    catalog.openLineage ?? '',
  ];
  return [...new Set(texts.flat().flatMap(variableNames))].sort();
}
