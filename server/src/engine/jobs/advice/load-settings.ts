import type { CatalogObject } from '../../../catalog/model/model';
import { deletesOf } from '../../../catalog/model/strategies';
import type { LoadSettings } from '../../../protocol/advice';

export function loadSettingsOf(object: CatalogObject): LoadSettings {
  const { mergeStrategy, loadStrategy, key, watermark } = object;
  const deletes = deletesOf(object, loadStrategy !== 'incremental');
  return { mergeStrategy, loadStrategy, key, watermark: watermark?.field ?? null, deletes };
}
