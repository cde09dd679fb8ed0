/** Sizes in bytes, whose units go by 1024 as PostgreSQL's do. */
const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

/** Of a text such as `500MB` or `1.5 GB`. */
export function bytesOf(text: string): number | undefined {
  const [, amount, unit] = /^(\d{1,15}(?:\.\d+)?) ?([a-z]+)$/i.exec(text) ?? [];
  const power = UNITS.findIndex((each) => each.toLowerCase() === unit?.toLowerCase());
  return power < 0 ? undefined : Math.round(Number(amount) * 1024 ** power);
}

export function spellSize(bytes: number): string {
  const power = Math.max(
    0,
    UNITS.findLastIndex((_, each) => bytes >= 1024 ** each),
  );
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}
