/** Stands for a part of a reject. */
export const WITHHELD = '(withheld, as it could show a disabled or masked field)';
