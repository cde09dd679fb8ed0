/** The object's entry in the catalog, and what the docs say that it means. */
import type { Settings } from './history';
import type { Table, Values } from './table';

export interface Entry extends Pick<Settings, 'mergeStrategy' | 'watermark' | 'filter'> {
  loadStrategy: 'full' | 'incremental' | 'log';
  /** Absent where the load's kind decides. */
  deletes: 'hard' | 'soft' | 'ignore' | undefined;
  /** Empty where there is none. */
  key: string[];
  keyIsEnforced: boolean;
  /** In the watermark's own units: milliseconds, or a count. */
  lookback: number | undefined;
  disabled: string | undefined;
  /** As it is written in the catalog. */
  yaml: Record<string, unknown>;
}

const SECONDS = { none: undefined, zero: 0, short: 60, long: 86_400 };
const COUNTS = { none: undefined, zero: 0, short: 2, long: 10_000 };

export const FILTERS: Record<Settings['filter'], (row: Values) => boolean> = {
  none: () => true,
  'grp <> 1': ({ grp }) => grp !== null && grp !== '1',
  'grp < 2': ({ grp }) => grp !== null && Number(grp) < 2,
};

/** A valid entry: where the strategy needs a key and the table has none, it names `id`. */
export function entryFor(settings: Settings, { primaryKey }: Table, disabled: string | undefined): Entry {
  const { mergeStrategy, watermark, filter } = settings;
  const byDefault = ['full', 'fullDedupe', 'history'].includes(mergeStrategy) ? 'full' : 'incremental';
  const suitsLog = primaryKey && (settings.key === 'default' || settings.key === 'id');
  const asked = settings.loadStrategy === 'log' && !suitsLog ? 'full' : settings.loadStrategy;
  const loadStrategy = asked === 'default' ? byDefault : asked;
  const deletes = settings.deletes === 'default' || mergeStrategy === 'append' ? undefined : settings.deletes;
  const needsKey =
    mergeStrategy === 'full' ? loadStrategy === 'incremental' || deletes !== undefined : mergeStrategy !== 'append';
  const named = settings.key === 'default' ? (needsKey && !primaryKey ? ['id'] : undefined) : settings.key.split(',');
  const key = mergeStrategy === 'append' ? [] : (named ?? (primaryKey ? ['id'] : []));
  const timed = watermark === 'at';
  const lookback = (timed ? SECONDS : COUNTS)[settings.lookback];
  return {
    mergeStrategy,
    loadStrategy,
    deletes,
    watermark,
    filter,
    key,
    keyIsEnforced: primaryKey && key.includes('id'),
    lookback: lookback && lookback * (timed ? 1000 : 1),
    disabled,
    yaml: {
      mergeStrategy,
      loadStrategy: settings.loadStrategy === 'default' ? undefined : loadStrategy,
      candidateKey: named,
      deletes,
      watermark,
      lookback: lookback === undefined || !timed ? lookback : `${lookback}s`,
      where: filter === 'none' ? undefined : filter,
      fields: disabled && { [disabled]: false },
    },
  };
}
