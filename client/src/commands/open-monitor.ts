import { chooseCatalog } from '../catalogs/choose-catalog';
import { requireTrust } from '../jobs/trust';
import { showMonitor } from '../panels/monitor';
import type { Services } from '../services';
import type { Subject } from './subject';

export async function openMonitor(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  showMonitor(services, (await chooseCatalog(services.server, subject.folder)).folder);
}
