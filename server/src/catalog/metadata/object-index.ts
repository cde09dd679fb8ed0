import { groupBy } from '../../common/group-by';
import { globMatcher, isGlob, matchPart, partText, type NamePart } from '../../common/name-pattern';
import type { ObjectMetadata, ObjectName } from '../../db/common/metadata';
import type { SourceMetadata } from './metadata';

const MAX_CACHED_GLOBS = 10_000;

/** Finds a source's objects by name, without a pass over all of them unless the name is a glob. */
export class ObjectIndex<T extends ObjectName> {
  private readonly byName: Map<string, T[]>;
  private readonly byFullName: Map<string, T[]>;
  private readonly byGlob = new Map<string, T[]>();

  constructor(private readonly objects: readonly T[]) {
    this.byName = groupBy(objects, ({ name }) => name.toLowerCase());
    this.byFullName = groupBy(objects, ({ schema, name }) => fullName(schema ?? '', name));
  }

  /** Several results for a name that is no glob mean that it is ambiguous. */
  find(parts: readonly NamePart[]): T[] {
    const name = parts.at(-1);
    const schema = parts.at(-2);
    if (!name || parts.length > 2) return [];
    if (parts.some(isGlob)) return this.findGlob(schema, name);
    if (!schema) {
      const named = this.byName.get(partText(name).toLowerCase()) ?? [];
      // A file has no other name, while a sheet that is called the same has its workbook's.
      const bare = named.filter((object) => object.schema === undefined);
      return matchPart(name, bare.length > 0 ? bare : named, (object) => object.name);
    }
    const alike = this.byFullName.get(fullName(partText(schema), partText(name))) ?? [];
    const exact = alike.filter((object) => object.schema === partText(schema) && object.name === partText(name));
    return exact.length > 0 ? exact : alike;
  }

  /** In any schema and any letter case. */
  named(name: string): T[] {
    return this.byName.get(name.toLowerCase()) ?? [];
  }

  private findGlob(schema: NamePart | undefined, name: NamePart): T[] {
    const key = JSON.stringify([schema, name]);
    let found = this.byGlob.get(key);
    if (!found) {
      const [isName, isSchema] = [globMatcher(name), schema && globMatcher(schema)];
      found = this.objects.filter((object) => isName(object.name) && (!isSchema || isSchema(object.schema ?? '')));
      if (this.byGlob.size >= MAX_CACHED_GLOBS) this.byGlob.clear();
      this.byGlob.set(key, found);
    }
    return found;
  }
}

/** Metadata outlives many edits, and so does what each glob matches in it. */
const indexes = new WeakMap<SourceMetadata, ObjectIndex<ObjectMetadata>>();

export function indexOf(metadata: SourceMetadata): ObjectIndex<ObjectMetadata> {
  const index = indexes.get(metadata) ?? new ObjectIndex(metadata.objects);
  indexes.set(metadata, index);
  return index;
}

function fullName(schema: string, name: string): string {
  return `${schema}\0${name}`.toLowerCase();
}
