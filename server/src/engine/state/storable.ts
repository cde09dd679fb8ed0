/** A source's text as PostgreSQL can store it: with no NUL, and no half of a surrogate pair. */
export function storable(text: string): string {
  return Buffer.from(text).toString().replaceAll('\0', '\\0');
}
