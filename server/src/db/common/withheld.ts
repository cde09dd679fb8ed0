/** Stands for a part of a reject. */
export const WITHHELD = '(withheld, as it could show a disabled field)';
