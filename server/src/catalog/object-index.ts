import { groupBy } from './group-by';
import type { ObjectName } from './metadata';
import { globMatches, isGlob, matchPart, partText, type NamePart } from './name-pattern';

/** Finds a source's objects by name, without a pass over all of them unless the name is a glob. */
export class ObjectIndex<T extends ObjectName> {
  private readonly byName: Map<string, T[]>;
  private readonly byFullName: Map<string, T[]>;

  constructor(private readonly objects: readonly T[]) {
    this.byName = groupBy(objects, ({ name }) => name.toLowerCase());
    this.byFullName = groupBy(objects, ({ schema, name }) => fullName(schema ?? '', name));
  }

  /** Several results for a name that is no glob mean that it is ambiguous. */
  find(parts: readonly NamePart[]): T[] {
    const name = parts.at(-1);
    const schema = parts.at(-2);
    if (!name || parts.length > 2) return [];
    if (parts.some(isGlob)) {
      return this.objects.filter(
        (object) => globMatches(name, object.name) && (!schema || globMatches(schema, object.schema ?? '')),
      );
    }
    if (!schema) return matchPart(name, this.byName.get(partText(name).toLowerCase()) ?? [], (object) => object.name);
    const alike = this.byFullName.get(fullName(partText(schema), partText(name))) ?? [];
    const exact = alike.filter((object) => object.schema === partText(schema) && object.name === partText(name));
    return exact.length > 0 ? exact : alike;
  }
}

function fullName(schema: string, name: string): string {
  return `${schema}\0${name}`.toLowerCase();
}
