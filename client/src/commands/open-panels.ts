import type { DataSide } from '../../../server/src/protocol/webviews';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { chooseObject, ENABLED } from '../catalogs/choose-object';
import { chooseReplication } from '../catalogs/choose-replication';
import { selectorsOf, type Subject } from '../common/subject';
import { requireTrust } from '../engine/trust';
import type { Services } from '../jobs/services';
import { showData } from '../panels/data';
import { showLevelControl } from '../panels/level-control';
import { showMonitor } from '../panels/monitor';
import { showProfilePanel } from '../panels/profile';
import { showRejectsGrid } from '../panels/rejects';
import { showReplicationSettings } from '../panels/replication-settings';
import type { Command } from './register';

export async function openLevelControl(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  showLevelControl(services, (await chooseCatalog(services.server, subject.folder)).folder);
}

export async function openMonitor(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  showMonitor(services, (await chooseCatalog(services.server, subject.folder)).folder);
}

export async function openReplicationSettings(services: Services, subject: Subject): Promise<void> {
  const catalog = await chooseCatalog(services.server, subject.folder);
  showReplicationSettings(services, catalog.folder, await chooseReplication(catalog, subject));
}

export async function showProfile(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { folder, object } = await chooseObject(services.server, subject, ENABLED);
  showProfilePanel(services, folder, object);
}

export async function showRejects(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const catalog = await chooseCatalog(services.server, subject.folder);
  const [only, ...others] = selectorsOf(subject, catalog);
  showRejectsGrid(services, catalog.folder, subject.run ?? { object: others.length === 0 ? only : undefined });
}

function preview(from: DataSide): Command {
  return async (services, subject) => {
    requireTrust();
    const { folder, object } = await chooseObject(services.server, subject, ENABLED);
    showData(services, folder, object, from);
  };
}

export const previewSource = preview('source');
export const previewTarget = preview('target');
export const previewSample = preview('sample');
