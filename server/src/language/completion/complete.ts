import type { CatalogFile } from '../../catalog/yaml/tree';
import type { Knowledge, Replacement } from '../knowledge';
import { isFilter, spotNames, type Cursor } from '../sites';
import { offerInFilter } from './in-filter';
import { offerInYaml } from './in-yaml';
import type { Candidate, Offer } from './offer';
import { probe } from './probe';

export interface Completion extends Pick<Candidate, 'label' | 'kind'> {
  edit: Replacement;
  filterText: string;
  detail?: string;
  documentation?: string;
}

export interface Completions {
  /** The likeliest first. */
  items: Completion[];
  /** Some were left out, so the editor must ask again as the user types. */
  incomplete: boolean;
}

const MAX_ITEMS = 200;

/** Takes texts and not an analysis, so that it never waits for one. Needs `loadFilterParser` to have finished. */
export function complete(files: CatalogFile[], metadata: Knowledge['metadata'], cursor: Cursor): Completions {
  const found = probe(files, cursor);
  const offerAt = found && isFilter(spotNames(found)) ? offerInFilter : offerInYaml;
  const offer = found && offerAt({ catalog: found.catalog, metadata }, found);
  if (!offer) return { items: [], incomplete: false };
  const incomplete = offer.candidates.length > MAX_ITEMS;
  const items = (incomplete ? shortlist(offer) : offer.candidates).flatMap((candidate) => {
    const spelt = offer.spell(candidate);
    return spelt ? { label: candidate.label, kind: candidate.kind, ...spelt, ...candidate.describe?.() } : [];
  });
  return { items, incomplete };
}

/** The editor filters a short list itself. Of a long one, names that start with the typed text come first. */
function shortlist({ candidates, typed }: Offer): Candidate[] {
  const wanted = typed.toLowerCase();
  const starting: Candidate[] = [];
  const containing: Candidate[] = [];
  for (const candidate of candidates) {
    const at = candidate.label.toLowerCase().indexOf(wanted);
    if (at >= 0) (at === 0 ? starting : containing).push(candidate);
  }
  return [...starting, ...containing].slice(0, MAX_ITEMS);
}
