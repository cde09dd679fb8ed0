import { chooseObject, ENABLED } from '../catalogs/choose-object';
import { requireTrust } from '../jobs/trust';
import { showProfilePanel } from '../panels/profile';
import type { Services } from '../services';
import type { Subject } from './subject';

export async function showProfile(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { folder, object } = await chooseObject(services.server, subject, ENABLED);
  showProfilePanel(services, folder, object);
}
