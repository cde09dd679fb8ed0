import type { FieldMetadata, ObjectMetadata } from '../../db/common/metadata';
import type { CatalogObject, Deletes, LoadStrategy, MergeStrategy, WatermarkKind } from './model';

type Strategies = Pick<CatalogObject, 'mergeStrategy' | 'loadStrategy' | 'deletes'>;

export function defaultLoadStrategy(mergeStrategy: MergeStrategy): LoadStrategy {
  return ['full', 'fullDedupe', 'history'].includes(mergeStrategy) ? 'full' : 'incremental';
}

/** The setting that can't do without a key, if there is one. */
export function settingThatNeedsKey({
  mergeStrategy,
  loadStrategy,
  deletes,
}: Strategies): keyof Strategies | undefined {
  if (mergeStrategy === 'append') return undefined;
  if (mergeStrategy !== 'full') return 'mergeStrategy';
  if (loadStrategy === 'incremental') return 'loadStrategy';
  return deletes && 'deletes';
}

/** What a load does with a key that has left the source. `isFull` can be for one run alone. */
export function deletesOf({ mergeStrategy, deletes }: Strategies, isFull: boolean): Deletes {
  return mergeStrategy === 'append' ? 'ignore' : (deletes ?? (isFull ? 'hard' : 'ignore'));
}

/** The columns that Tidemark adds to the object's table. */
export function addedColumns({ mergeStrategy, deletes }: Omit<Strategies, 'loadStrategy'>): string[] {
  if (mergeStrategy === 'append') return ['_loaded_at', '_rowhash'];
  if (mergeStrategy === 'history') return ['_loaded_at', '_valid_from', '_valid_to'];
  return deletes === 'soft' ? ['_loaded_at', '_deleted_at'] : ['_loaded_at'];
}

export function needsWatermark(mergeStrategy: MergeStrategy): boolean {
  return mergeStrategy === 'incremental' || mergeStrategy === 'fullDedupe';
}

/** Whether a load acts on the setting, where there is one. */
export function usesSetting(object: Strategies, key: 'candidateKey' | 'watermark'): boolean {
  if (key === 'candidateKey') return object.mergeStrategy !== 'append';
  return needsWatermark(object.mergeStrategy) || object.loadStrategy === 'incremental';
}

/** The key that the source itself offers. Disabling one of its fields never makes another index take its place. */
export function defaultKey({ primaryKey, uniqueKeys, fields }: ObjectMetadata): string[] {
  if (primaryKey?.length) return primaryKey;
  const neverNull = (name: string): boolean => fields.some((field) => field.name === name && !field.nullable);
  return uniqueKeys?.find((key) => key.every(neverNull)) ?? [];
}

export function watermarkKind({ targetType }: FieldMetadata): WatermarkKind | undefined {
  if (/^timestamp(?:\(\d\))? with time zone$/.test(targetType)) return 'timestamptz';
  if (/^timestamp(?:\(\d\))? without time zone$/.test(targetType)) return 'timestamp';
  if (/^(?:smallint|integer|bigint|numeric\(\d+,0\))$/.test(targetType)) return 'integer';
  return targetType === 'date' ? 'date' : undefined;
}

/** Whether the object is all the files that its `files` option matches. */
export function isFileSet({ metadata, options }: Pick<CatalogObject, 'metadata' | 'options'>): boolean {
  return metadata.kind === 'file' && options.files !== undefined;
}

/** Whether a row's earlier versions stay among the table's present rows, so that a key can be there many times. */
export function keepsVersions(mergeStrategy: MergeStrategy): boolean {
  return mergeStrategy === 'append';
}
