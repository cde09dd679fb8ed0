import type { ResolvedSource } from '../sources/resolve-source';
import { entryOf } from '../yaml/tree';
import type { Findings } from './findings';

export function noEffect({ origins }: ResolvedSource, findings: Findings): void {
  for (const layer of origins.layers) {
    const key = entryOf(layer.value, 'variations')?.key;
    if (key) findings.atPath(layer.path, 'no-effect', key, '`variations` is reserved and has no effect.');
  }
}
