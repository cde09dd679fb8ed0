import type { FieldProfile, Profile } from '../../protocol/levels';

/** A count of this size in a sample is right to about a fifth. */
const CERTAIN_HITS = 25;
/** A smaller one, down to this, counts only if it is that many deviations above what an average value would get. */
const FEWEST_HITS = 10;
const DEVIATIONS = 5;

/** Among many rare values, a sample meets some a few times by chance, and scaling that up would make them frequent. */
export function withSupportedTops(profile: Profile): Profile {
  const { rows, sampledRows } = profile;
  if (sampledRows >= rows) return profile;
  const share = sampledRows / rows;
  const supported = (field: FieldProfile): FieldProfile => {
    const average = ((rows - field.nulls) / field.distinct) * share;
    const needed = Math.min(CERTAIN_HITS, Math.max(FEWEST_HITS, average + DEVIATIONS * Math.sqrt(average)));
    return { ...field, top: field.top.filter(({ count }) => Math.round(count * share) >= needed) };
  };
  return { ...profile, fields: profile.fields.map(supported) };
}
