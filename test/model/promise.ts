/** Which rows a load has to read. It may read any of the others too. */
import type { Entry } from './entry';
import type { Round } from './history';
import type { Traits } from './sources/source';
import { highest, rank, type SourceRow, type Values } from './table';

/** A load, as it starts. */
export interface Load {
  entry: Entry;
  flag: Round['flag'];
  /** The fields that it loads. */
  fields: string[];
  /** Their types, where the source declares them. */
  types: string[];
  isReader: boolean;
  /** Whether its login can see when every open transaction began. */
  seesTransactions: boolean;
}

export interface Situation {
  load: Load;
  /** The loads that succeeded before it. */
  earlier: Load[];
  traits: Traits;
  /** The source's fields, disabled ones included. */
  fields: string[];
  /** All the committed rows, whether they pass the filter or not. */
  rows: SourceRow[];
  replaced: boolean;
  altered: boolean;
  /** The target's rows, and its saved watermark. */
  stored: Values[];
  saved: string | null;
}

export function isFull({ entry, flag }: Load): boolean {
  return entry.loadStrategy !== 'incremental' || flag === '--full';
}

export function removesRows(load: Load): boolean {
  const { deletes, mergeStrategy } = load.entry;
  return mergeStrategy !== 'append' && (deletes ? deletes !== 'ignore' : isFull(load));
}

/** Where a table can be refilled unseen, it looks so when no old row is left, or one has changed and its stamp is old. */
export function looksRefilled({ traits, rows, stored, saved, earlier, load }: Situation): boolean {
  const { key, watermark } = load.entry;
  const changedUnstamped = ({ values, committedAfter }: SourceRow): boolean => {
    const stamp = values[watermark];
    const isOld = stamp != null && saved !== null && rank(stamp) < rank(saved);
    const isKnown = stored.some((old) => key.every((field) => old[field] === values[field]));
    return committedAfter === earlier.length && isOld && isKnown;
  };
  const noneLeft = stored.every(({ v }) => !rows.some(({ values }) => values.v === v));
  return !traits.followsRenames && (noneLeft || rows.some(changedUnstamped));
}

/** A source that does not follow renames can't always tell a table that was altered from one that was replaced. */
export function looksReplaced({ traits, altered }: Situation): boolean {
  return altered && traits.hasTables && !traits.followsRenames;
}

export function startedAgain({ load, rows, replaced, saved }: Situation): boolean {
  const top = highest(
    rows.map(({ values }) => values),
    load.entry.watermark,
  );
  return replaced || (saved !== null && top !== undefined && top < rank(saved));
}

function shapeOf({ entry: { filter, key, mergeStrategy, watermark }, fields, types }: Load): string {
  return JSON.stringify([filter, key, mergeStrategy, watermark, fields, types]);
}

export function readsEverything(situation: Situation): boolean {
  const { load, earlier, saved } = situation;
  const last = earlier.at(-1);
  return isFull(load) || !last || saved === null || shapeOf(last) !== shapeOf(load) || startedAgain(situation);
}

export function mustRead(row: SourceRow, situation: Situation): boolean {
  const { load, earlier, saved } = situation;
  const stamp = row.values[load.entry.watermark];
  if (readsEverything(situation) || stamp == null || saved === null) return true;
  if (rank(stamp) >= rank(saved) - (load.entry.lookback ?? 0)) return true;
  return row.committedAfter === earlier.length && isHonest(row, situation);
}

/** Whether a new row's stamp is one that no watermark may pass over, whatever value was saved. */
function isHonest(row: SourceRow, { load, earlier, traits, stored }: Situation): boolean {
  const { watermark, key } = load.entry;
  const spanned = earlier.slice(row.writtenAfter);
  // The load before the write saved the watermark that a lagging stamp falls behind.
  const concerned = [...earlier.slice(Math.max(row.writtenAfter - 1, 0)), load];
  const unbounded = concerned.every(({ entry }) => entry.lookback === undefined);
  switch (row.origins[watermark]) {
    case 'clock':
      return unbounded || spanned.every(({ seesTransactions }) => seesTransactions);
    case 'lagging clock':
      return unbounded;
    case 'old transaction':
      return unbounded && spanned.length > 0 && concerned.every(({ isReader }) => isReader);
    case 'counter': {
      // A counter that was restarted can give a row the very stamp that the stored one has.
      const identifying = [...key, watermark];
      const looksUnchanged = stored.some((other) => identifying.every((field) => other[field] === row.values[field]));
      return unbounded && traits.isServer && !looksUnchanged;
    }
    default:
      return false;
  }
}
