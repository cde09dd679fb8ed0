import { chooseCatalog } from '../catalogs/choose-catalog';
import { requireTrust } from '../jobs/trust';
import { showRejectsGrid } from '../panels/rejects';
import type { Services } from '../services';
import { selectorsOf, type Subject } from './subject';

export async function showRejects(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const catalog = await chooseCatalog(services.server, subject.folder);
  const [only, ...others] = selectorsOf(subject, catalog);
  showRejectsGrid(services, catalog.folder, subject.run ?? { object: others.length === 0 ? only : undefined });
}
