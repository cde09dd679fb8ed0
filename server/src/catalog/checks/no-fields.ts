import type { CatalogObject } from '../model/model';
import { placeFor, type Findings } from './findings';

export function noFields(object: CatalogObject, findings: Findings): void {
  if (object.fields.some(({ enabled }) => enabled)) return;
  const remedy = object.fields.length > 0 ? 'Enable one under `fields`, or set' : 'Set';
  const { unreadable } = object.metadata;
  const phrase = (objects: string): string =>
    unreadable === undefined
      ? `There is no field to load in ${objects}. ${remedy} \`enabled: false\`.`
      : `The fields of ${objects} are unknown. ${unreadable} Then extract again, or set \`enabled: false\`.`;
  findings.forObject(object, 'no-fields', placeFor(object), phrase);
}
