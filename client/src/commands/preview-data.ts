import type { DataSide } from '../../../server/src/protocol/webviews';
import { chooseObject, type ObjectFilter } from '../catalogs/choose-object';
import { requireTrust } from '../jobs/trust';
import { showData } from '../panels/data';
import type { Services } from '../services';
import type { Subject } from './subject';

const ENABLED: ObjectFilter = {
  accepts: ({ enabled }) => enabled,
  whenNone: 'There is no enabled object to preview. Run "Tidemark: Extract Metadata", then enable one.',
};

export async function previewData(services: Services, subject: Subject, from: DataSide): Promise<void> {
  requireTrust();
  const { folder, object } = await chooseObject(services.server, subject, ENABLED);
  showData(services, folder, object, from);
}
