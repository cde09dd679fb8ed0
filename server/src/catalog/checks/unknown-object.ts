import type { Findings } from '../findings';
import { entryName } from '../names';
import type { ResolvedSource } from '../resolve-source';
import { didYouMean, listed, ticked } from '../wording';

/** Each suggestion is a pass over all objects, and a renamed schema makes every entry unknown at once. */
const MAX_SUGGESTIONS = 20;

export function unknownObject({ source, origins, metadata, matches }: ResolvedSource, findings: Findings): void {
  if (!metadata) return;
  const extract = `If it is new, run \`tidemark extract ${source.name}\`.`;
  let suggestions = 0;
  for (const { kind, key, parts, path } of origins.layers.filter((layer) => layer.parts.length > 0)) {
    const found = matches.get(key.text) ?? [];
    if (kind === 'glob' && found.length === 0) {
      const message = `No object of ${source.name} matches ${ticked(key.text)}. Mend the glob, or run \`tidemark extract ${source.name}\`.`;
      findings.atPath(path, 'unknown-object', key, message, { severity: 'warning' });
    } else if (found.length === 0) {
      const candidates = suggestions++ < MAX_SUGGESTIONS ? metadata.objects : [];
      const names = candidates.map((object) => entryName(parts.length > 1 ? object : { name: object.name }));
      const message = `${source.name} has no object ${ticked(key.text)}. ${didYouMean(key.text, names, extract)}`;
      findings.atPath(path, 'unknown-object', key, message);
    } else if (kind === 'exact' && found.length > 1) {
      const message = `${ticked(key.text)} fits ${listed(found.map(entryName))}. Write the full name of one.`;
      findings.atPath(path, 'ambiguous-name', key, message);
    }
  }
}
