import type { CatalogObject } from '../model/model';
import { placeFor, type Findings } from './findings';

export function noFields(object: CatalogObject, findings: Findings): void {
  if (object.fields.some(({ enabled }) => enabled)) return;
  const remedy = object.fields.length > 0 ? 'Enable one under `fields`, or set' : 'Set';
  const phrase = (objects: string): string => `There is no field to load in ${objects}. ${remedy} \`enabled: false\`.`;
  findings.forObject(object, 'no-fields', placeFor(object), phrase);
}
