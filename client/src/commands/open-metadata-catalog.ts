import { chooseCatalog } from '../catalogs/choose-catalog';
import { showMetadataCatalog } from '../panels/metadata-catalog';
import type { Services } from '../services';
import { objectsOf, type Subject } from './subject';

export async function openMetadataCatalog(services: Services, subject: Subject): Promise<void> {
  const { folder } = await chooseCatalog(services.server, subject.folder);
  showMetadataCatalog(services, folder, objectsOf(subject)[0]);
}
