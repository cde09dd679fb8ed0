import { variableNames } from '../../common/variables';
import { CONNECTORS } from '../../db/registry';
import type { Catalog } from '../model/model';
import { TEXT_KEYS } from '../schema/temporal-settings';
import { findConnector } from './connection-text';

/** Each `${NAME}` that a run may fill in, sorted. The editor hands a job the secrets of these and no others. */
export function catalogVariables(catalog: Catalog): string[] {
  const { connections, parameters, workspaces, temporal, batches, notifications } = catalog;
  const steps = [...batches.values()].flatMap((batch) => batch.steps);
  const destinations = steps.flatMap((step) => (step.kind === 'publish' ? step.request.to : []));
  const addresses = [...connections.values(), ...destinations];
  const texts = [
    ...addresses,
    ...parameters.values(),
    ...[...workspaces.values()].flatMap(({ settings }) => [...settings.parameters.values()]),
    ...TEXT_KEYS.map((key) => temporal?.[key] ?? ''),
    ...steps.flatMap((step) => (step.kind === 'run' ? Object.values(step.request.env ?? {}) : [])),
    ...[...notifications.values()].flatMap(({ channel }) => Object.values(channel ?? {})),
    catalog.maskSecret ?? '',
    catalog.openLineage ?? '',
  ];
  // A variable that gives the scheme can make it any kind.
  const connectors = addresses.flatMap((text) => findConnector(text) ?? (text.startsWith('${') ? CONNECTORS : []));
  const unnamed = connectors.flatMap(({ variables = [] }) => variables);
  return [...new Set([...texts.flat().flatMap(variableNames), ...unnamed])].sort();
}
