/** One part of a dotted name: the pieces of text between its `*`s, so a single piece where it is no glob. */
export type NamePart = string[];

const PART = /(?:"((?:[^"]|"")*)"|([^."][^.]*))(\.(?!$)|$)/y;

/** Undefined when a part is empty or a quote is left open. */
export function parseName(text: string): NamePart[] | undefined {
  const parts: NamePart[] = [];
  PART.lastIndex = 0;
  do {
    const match = PART.exec(text);
    if (!match) return undefined;
    parts.push(match[2]?.split('*') ?? [(match[1] ?? '').replaceAll('""', '"')]);
  } while (PART.lastIndex < text.length);
  return parts;
}

/** A field's name has one part, so a dot in it needs no quotes. */
export function parseFieldName(text: string): NamePart {
  const parts = text.startsWith('"') ? parseName(text) : undefined;
  return parts?.length === 1 && parts[0] ? parts[0] : text.split('*');
}

export function isGlob(part: NamePart): boolean {
  return part.length > 1;
}

export function partText(part: NamePart): string {
  return part.join('*');
}

/** Ignores letter case, so that what a glob takes never depends on which other names exist. */
export function globMatches(part: NamePart, name: string): boolean {
  return globMatcher(part)(name);
}

/** Prepares a glob once for many names. */
export function globMatcher(part: NamePart): (name: string) => boolean {
  const [first = '', ...middle] = part.map((piece) => piece.toLowerCase());
  const last = middle.pop();
  return (name) => {
    const text = name.toLowerCase();
    if (last === undefined) return text === first;
    if (!text.startsWith(first)) return false;
    let offset = first.length;
    for (const piece of middle) {
      const found = text.indexOf(piece, offset);
      if (found < 0) return false;
      offset = found + piece.length;
    }
    return text.length - last.length >= offset && text.endsWith(last);
  };
}

/** What a name or glob can mean: the exact spelling where there is one, else whatever fits in another letter case. */
export function matchPart<T>(part: NamePart, items: readonly T[], nameOf: (item: T) => string): T[] {
  if (isGlob(part)) {
    const matches = globMatcher(part);
    return items.filter((item) => matches(nameOf(item)));
  }
  const text = partText(part);
  const exact = items.filter((item) => nameOf(item) === text);
  const lower = text.toLowerCase();
  return exact.length > 0 ? exact : items.filter((item) => nameOf(item).toLowerCase() === lower);
}

/** As `matchPart`, but a name that fits several items means none. */
export function matchUnambiguous<T>(part: NamePart, items: readonly T[], nameOf: (item: T) => string): T[] {
  const found = matchPart(part, items, nameOf);
  return isGlob(part) || found.length === 1 ? found : [];
}
