import { didYouMean, ticked } from '../diagnostics/wording';
import type { Path, ScalarNode } from '../yaml/tree';
import type { Findings } from './findings';

export function unknownKey(key: ScalarNode, known: string[], path: Path, findings: Findings): void {
  const others = known.length > 0 ? `The keys here are ${known.map(ticked).join(', ')}.` : 'Remove it.';
  const name = keyName(key.text);
  const remedy = name === key.text ? didYouMean(name, known, others) : 'Put a space after the colon.';
  findings.atPath(path, 'unknown-key', key, `Unknown key ${ticked(name)}. ${remedy}`, { facts: { choices: known } });
}

/** Without a space after its colon a whole setting reads as one key, and the part after the colon may be a password. */
export function keyName(key: string): string {
  return key.replace(/:.*/s, '');
}
