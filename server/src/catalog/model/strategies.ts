import type { FieldMetadata, ObjectMetadata } from '../../db/common/metadata';
import type { CatalogObject, LoadStrategy, MergeStrategy, WatermarkKind } from './model';

type Strategies = Pick<CatalogObject, 'mergeStrategy' | 'loadStrategy'>;

export function defaultLoadStrategy(mergeStrategy: MergeStrategy): LoadStrategy {
  return mergeStrategy === 'full' || mergeStrategy === 'fullDedupe' ? 'full' : 'incremental';
}

export function needsKey({ mergeStrategy, loadStrategy }: Strategies): boolean {
  return mergeStrategy === 'full' ? loadStrategy === 'incremental' : mergeStrategy !== 'append';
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

/** Whether the table keeps a row's earlier versions, so that a key can be in it many times. */
export function keepsVersions(mergeStrategy: MergeStrategy): boolean {
  return mergeStrategy === 'append';
}
