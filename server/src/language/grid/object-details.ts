import type { SourceMetadata } from '../../catalog/metadata/metadata';
import { MASKS, maskText, type Mask } from '../../catalog/model/masks';
import type { CatalogField, CatalogObject } from '../../catalog/model/model';
import type { Origin } from '../../catalog/model/origins';
import { CONNECTOR_OPTIONS } from '../../catalog/schema/connector-options';
import type { SourceKind } from '../../db/common/metadata';
import type { FieldRow, ObjectDetails, OptionRow, SettingCell } from '../../protocol/grid';
import { likelyKeys, likelyWatermarks } from '../fixes/likely-fields';
import { objectLabel } from './catalog-grid';
import { fieldDrift } from './drift-mark';
import { settingCell } from './setting-cell';

export function objectDetails(object: CatalogObject, source: SourceMetadata): ObjectDetails {
  return {
    source: object.source.name,
    object: object.name,
    label: objectLabel(object),
    fields: object.fields.map((field) => ({
      ...fieldRow(object, field),
      drift: fieldDrift(source, object, field.metadata.name),
    })),
    options: optionRows(object, source.kind),
    key: object.key,
    masks: Object.keys(MASKS),
    likelyKey: likelyKeys(object).flat(),
    watermarks: likelyWatermarks(object).map(({ name }) => name),
  };
}

function fieldRow(
  { key, watermark }: CatalogObject,
  { metadata, enabled, origins, mask, column }: CatalogField,
): FieldRow {
  const { name } = metadata;
  const roles = [key.includes(name) && 'key', watermark?.field === name && 'watermark'];
  return {
    name,
    sourceType: metadata.type,
    enabled,
    role: roles.filter(Boolean).join(', '),
    settings: {
      as: settingCell(origins?.get('as'), column),
      type: settingCell(origins?.get('type'), metadata.targetType),
      mask: mask?.through
        ? { text: mask.kind, inherited: `the key ${mask.through}` }
        : maskCell(origins?.get('mask'), mask),
      businessName: settingCell(origins?.get('businessName')),
      description: settingCell(origins?.get('description'), metadata.comment),
    },
  };
}

function maskCell(origin: Origin | undefined, mask: Mask | undefined): SettingCell | undefined {
  const cell = settingCell(origin);
  return cell && mask?.kind === 'value' ? { ...cell, text: maskText(mask) } : cell;
}

function optionRows({ origins }: CatalogObject, kind: SourceKind): OptionRow[] {
  return Object.entries(CONNECTOR_OPTIONS[kind] ?? {}).map(([name, schema]) => {
    const { description = '', choices, default: fallback } = schema.meta() ?? {};
    return {
      name,
      // The schema's descriptions are Markdown, and a form shows plain text.
      description: description.replaceAll('`', '"'),
      choices: Array.isArray(choices) ? choices.map(String) : undefined,
      isList: schema.safeParse(['a', 'b']).success,
      value: settingCell(origins.options.get(name), fallback?.toString()) ?? { text: '' },
    };
  });
}
