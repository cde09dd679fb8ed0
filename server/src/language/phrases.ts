/** Short descriptions, in plain text, that completion, hover and hints share. */
import { KIND_NAMES } from '../catalog/metadata/drift';
import type { CatalogSource } from '../catalog/model/model';
import type { FieldMetadata, ObjectMetadata } from '../db/common/metadata';

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact' });

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function rowsPhrase(rows: number | undefined): string | undefined {
  return rows === undefined ? undefined : `~${COMPACT.format(rows)} ${rows === 1 ? 'row' : 'rows'}`;
}

export function objectPhrase({ kind, estimatedRows, fields }: ObjectMetadata): string {
  return [KIND_NAMES[kind], rowsPhrase(estimatedRows), counted(fields.length, 'field')].filter(Boolean).join(', ');
}

export function levelPhrase({ level, levelIsDefault }: Pick<CatalogSource, 'level' | 'levelIsDefault'>): string {
  return levelIsDefault ? `${level} by default` : level;
}

export function typePhrase({ type, nullable }: FieldMetadata): string {
  return nullable ? type : `${type}, not null`;
}

export function valuePhrase(value: string | string[]): string {
  return Array.isArray(value) ? `[${value.join(', ')}]` : value;
}
