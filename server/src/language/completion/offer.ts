import type { Replacement } from '../knowledge';
import type { Candidate } from './candidates';

/** What may be put at the cursor, and how each is spelt there. */
export interface Offer {
  candidates: Candidate[];
  /** What the user has typed of the name so far. */
  typed: string;
  /** `filterText` is what the editor compares with the replaced text. Undefined where it can't be written here. */
  spell(candidate: Candidate): { edit: Replacement; filterText: string } | undefined;
}
