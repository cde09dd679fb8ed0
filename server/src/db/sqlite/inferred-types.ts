/** The types that one load found by a scan, kept so that the next need not scan the rows that it does not read. */
import { createHash } from 'node:crypto';
import type { FieldMetadata } from '../common/metadata';
import type { FileSettings } from '../common/source';

export interface InferredTypes {
  fields: [name: string, targetType: string][];
  /** The fields that had no value, so that their first one decides their type. */
  blank: string[];
}

interface Stored extends InferredTypes {
  /** A digest of all that calls for a new scan when it changes. */
  basis: string;
}

export function writeInferred(
  { fields, blank }: { fields: FieldMetadata[]; blank: string[] },
  settings: FileSettings,
  incarnation: string,
): string {
  const types = typesOf(fields);
  // A source's first load writes its metadata file from these same fields.
  const basis = basisOf(types, { ...settings, saved: settings.saved ?? fields }, incarnation);
  return JSON.stringify({ basis, fields: types, blank } satisfies Stored);
}

/** Undefined where the object has to be scanned. */
export async function lastInferred(settings: FileSettings, incarnation: string): Promise<InferredTypes | undefined> {
  const text = settings.enabled && settings.saved ? await settings.lastInferred?.() : undefined;
  if (text === undefined) return undefined;
  const { basis, ...types } = JSON.parse(text) as Stored;
  return basis === basisOf(types.fields, settings, incarnation) ? types : undefined;
}

function basisOf(fields: InferredTypes['fields'], settings: FileSettings, incarnation: string): string {
  const { saved = [], signature, holdsDrift } = settings;
  const parts = [incarnation, typesOf(saved), signature, settings.watermark(fields.map(([name]) => name)), holdsDrift];
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64');
}

function typesOf(fields: FieldMetadata[]): InferredTypes['fields'] {
  return fields.map(({ name, targetType }) => [name, targetType]);
}
