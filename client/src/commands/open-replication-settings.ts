import { chooseCatalog } from '../catalogs/choose-catalog';
import { showReplicationSettings } from '../panels/replication-settings';
import { chooseReplication } from '../replications/choose-replication';
import type { Services } from '../services';
import type { Subject } from './subject';

export async function openReplicationSettings(services: Services, subject: Subject): Promise<void> {
  const catalog = await chooseCatalog(services.server, subject.folder);
  showReplicationSettings(services, catalog.folder, await chooseReplication(catalog, subject));
}
