import type { Findings } from '../findings';
import type { Path, ScalarNode } from '../tree';
import { didYouMean, ticked } from '../wording';

export function unknownKey(key: ScalarNode, known: string[], path: Path, findings: Findings): void {
  const others = known.length > 0 ? `The keys here are ${known.map(ticked).join(', ')}.` : 'Remove it.';
  // Without a space after its colon, a whole line reads as one key, and it may hold a password.
  const [name = '', ...rest] = key.text.split(':');
  const remedy = rest.length > 0 ? 'Put a space after the colon.' : didYouMean(name, known, others);
  findings.atPath(path, 'unknown-key', key, `Unknown key ${ticked(name)}. ${remedy}`);
}
