import type { Level } from '../../server/src/protocol/levels';

export const LEVEL_DESCRIPTIONS: Record<Level, string> = {
  managed: 'Keeps a copy of the rows, with a profile and a sample',
  registered: 'Keeps a profile and a sample, but no copy',
  addressed: 'Keeps only the metadata',
};
