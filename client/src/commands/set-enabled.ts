import type { CatalogChange } from '../../../server/src/protocol/edits';
import { applyChanges } from '../jobs/apply-changes';
import type { Services } from '../jobs/services';
import type { Part, Subject } from '../common/subject';

/** Switches the subject's objects and fields on or off, as one edit. */
export async function setEnabled(services: Services, { folder, parts }: Subject, value: boolean): Promise<void> {
  const changes = enablingChanges(parts, value);
  if (folder !== undefined && changes.length > 0) await applyChanges(services, folder, changes);
}

function enablingChanges(parts: Part[], value: boolean): CatalogChange[] {
  return parts.flatMap(({ source, object, field }): CatalogChange[] => {
    const setting = field === undefined ? ['enabled'] : ['fields', field, 'enabled'];
    return object === undefined ? [] : [{ kind: 'object', source, object, setting, value }];
  });
}

export const enable = (services: Services, subject: Subject): Promise<void> => setEnabled(services, subject, true);
export const disable = (services: Services, subject: Subject): Promise<void> => setEnabled(services, subject, false);
