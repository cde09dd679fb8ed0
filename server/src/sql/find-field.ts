import type { FieldReference, Filter } from './filter';

/** PostgreSQL lowers only the ASCII letters of an unquoted name. */
export function foldName(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** The field that a filter means. PostgreSQL's own reading comes first, so valid SQL never changes its meaning. */
export function findField(reference: FieldReference, names: string[]): string | undefined {
  const { name, quoted } = reference;
  const exact = (quoted ? [name] : [foldName(name), name]).find((spelling) => names.includes(spelling));
  if (exact !== undefined || (quoted && !reference.anyCase)) return exact;
  const alike = names.filter((candidate) => candidate.toLowerCase() === name.toLowerCase());
  return alike.length === 1 ? alike[0] : undefined;
}

/** What a filter names as fields of an object that has these. */
export function fieldsIn({ fields, systemNames = [] }: Filter, names: string[]): FieldReference[] {
  return [...fields, ...systemNames.filter((reference) => findField(reference, names) !== undefined)];
}
