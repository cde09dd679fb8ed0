import type { Findings } from '../findings';
import type { ResolvedSource } from '../resolve-source';
import { entryOf } from '../tree';

export function noEffect({ origins }: ResolvedSource, findings: Findings): void {
  for (const layer of origins.layers) {
    const key = entryOf(layer.value, 'variations')?.key;
    if (key) findings.atPath(layer.path, 'no-effect', key, '`variations` is reserved and has no effect.');
  }
}
