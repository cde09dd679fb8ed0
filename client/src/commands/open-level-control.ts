import { chooseCatalog } from '../catalogs/choose-catalog';
import { requireTrust } from '../jobs/trust';
import { showLevelControl } from '../panels/level-control';
import type { Services } from '../services';
import type { Subject } from './subject';

export async function openLevelControl(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  showLevelControl(services, (await chooseCatalog(services.server, subject.folder)).folder);
}
