import { Failure } from '../../protocol/failure';

/** Session settings, or text for the optimizer. */
export type Hint = Record<string, string> | string;

/** The hints that are text, as one comment with a space after it; empty when there are none. */
export function hintComment(hints: Hint[] = []): string {
  const texts = hints.flatMap((hint) =>
    typeof hint === 'string' ? hint.replace(/^\s*\/\*\+(.*)\*\/\s*$/s, '$1') : [],
  );
  const open = texts.find((text) => /\/\*|\*\//.test(text));
  if (open !== undefined) throw new Failure(`The hint "${open}" goes into a comment. Remove its /* and */.`);
  return texts.length > 0 ? `/*+ ${texts.join(' ')} */ ` : '';
}

/** The hints that are session settings. Of two values for a name, the later counts. */
export function hintSettings(hints: Hint[] = []): [name: string, value: string][] {
  return [...new Map(hints.flatMap((hint) => (typeof hint === 'string' ? [] : Object.entries(hint))))];
}
