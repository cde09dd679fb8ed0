/** Where an event begins. */
export interface Place {
  file: string;
  offset: number;
}

export const FIRST_OFFSET = 4;

export function isBefore(a: Place, b: Place): boolean {
  return a.file === b.file ? a.offset < b.offset : numberOf(a) < numberOf(b);
}

export function isSame(a: Place, b: Place): boolean {
  return a.file === b.file && a.offset === b.offset;
}

export function earliest<T extends Place>(first: T, ...others: T[]): T {
  return others.reduce((a, b) => (isBefore(b, a) ? b : a), first);
}

function numberOf({ file }: Place): number {
  return Number(file.slice(file.lastIndexOf('.') + 1));
}
