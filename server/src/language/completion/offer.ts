import type { Replacement } from '../knowledge';

/** What may be put at the cursor, and how each is spelt there. */
export interface Offer {
  candidates: Candidate[];
  /** What the user has typed of the name so far. */
  typed: string;
  /** `filterText` is what the editor compares with the replaced text. Undefined where it can't be written here. */
  spell(candidate: Candidate): { edit: Replacement; filterText: string } | undefined;
}

export interface Candidate {
  label: string;
  kind: 'key' | 'value' | 'name' | 'object' | 'field' | 'parameter';
  /** Called only for the few that are shown. Both texts are plain. */
  describe?: () => { detail?: string; documentation?: string };
  /** As a key, it is followed by a map and not by a value on its own line. */
  opens?: boolean;
}
