/** Guesses from their names which fields hold personal data, and which mask would suit each. */
import type { MaskName } from '../model/masks';
import type { CatalogField, CatalogObject } from '../model/model';
import { maskFor, whyUnfit } from '../sources/mask-fit';

/** Each is tried on a name in lower case, with `_` between its words. */
const PERSONAL: [name: RegExp, mask: MaskName][] = [
  [/(^|_)e_?mail(_address)?$/, 'email'],
  [/(^|_)(first|given|fore|middle)_?name$/, 'firstName'],
  [/(^|_)(last|family|sur|maiden)_?name$/, 'lastName'],
  [/(^|_)(full|contact|customer|holder|recipient)_?name$/, 'name'],
  [/(^|_)(birth_?(date|day)|date_of_birth|dob|born_on)$/, 'shiftDate'],
  [/(^|_)(password(_hash)?|user_?name)$/, 'hash'],
  [/(^|_)((tele|mobile_?|cell_?)?phone|mobile|fax)(_?(number|no))?$/, 'scramble'],
  [/(^|_)(address(_?line)?_?\d?|street|post(al)?_?code|zip(_?code)?)$/, 'scramble'],
  [/(^|_)(ssn|iban|(card|passport|account|tax|national)_?(number|no)|tax_id|national_id)$/, 'scramble'],
];
const PEOPLE = /(customer|user|employee|staff|person|people|member|contact|patient|client|student)s?$/i;

/** The enabled fields that have no mask, not even `none`. */
export function personalFields(object: CatalogObject): { name: string; mask: MaskName }[] {
  return object.fields.flatMap((field) => {
    const { name } = field.metadata;
    const words = name
      .replace(/([a-z])([A-Z])/g, '$1_$2')
      .replace(/[ -]/g, '_')
      .toLowerCase();
    const isPersonsName = words === 'name' && PEOPLE.test(object.metadata.name);
    const likely = isPersonsName ? 'name' : PERSONAL.find(([pattern]) => pattern.test(words))?.[1];
    if (!likely || !field.enabled || field.mask) return [];
    const mask = ([likely, 'scramble', 'hash', 'permute', 'blank'] as const).find((it) => fits(object, field, it));
    return mask ? { name, mask } : [];
  });
}

function fits(object: CatalogObject, field: CatalogField, name: MaskName): boolean {
  const refers = object.references.some(({ fields }) => fields.includes(field.metadata.name));
  return !refers && whyUnfit(object, { ...field, mask: maskFor(field, name, '') }) === undefined;
}
