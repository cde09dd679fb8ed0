import { readdir } from 'node:fs/promises';
import path from 'node:path';
import type { SourceMetadata } from '../catalog/metadata/metadata';
import { formatMetadata, NewerMetadataFailure, parseMetadata } from '../catalog/metadata/metadata-file';
import { STAGING_PREFIX } from '../catalog/model/replication';
import { Failure } from '../protocol/failure';
import { readDrift, writeDrift } from './drift-store';
import { readText } from './read-folder';
import { replaceFile } from './replace-file';

export interface StoredMetadata {
  metadata: Map<string, SourceMetadata>;
  problems: { source: string; file: string; message: string }[];
}

/** What some system forbids in a file's name, or reads specially: a leading dot, and Windows's device names. */
const UNSAFE = /[\p{Cc}/\\:*?"<>|%]|^\.|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))./giu;

/** Relative to the catalog's folder, with `/` on every system. */
export function metadataPath(source: string): string {
  const escape = (character: string): string =>
    `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  const prefix = source.startsWith(STAGING_PREFIX) ? STAGING_PREFIX : '';
  return `metadata/${prefix}${source.slice(prefix.length).replace(UNSAFE, escape)}.json`;
}

/** A source that has no file is in neither list. */
export async function readMetadata(folder: string, sources: Iterable<string>): Promise<StoredMetadata> {
  const stored: StoredMetadata = { metadata: new Map(), problems: [] };
  for (const source of sources) {
    const file = metadataPath(source);
    try {
      const text = await readText(path.join(folder, file));
      if (text === undefined) continue;
      const metadata = parseMetadata(text, file);
      const drift = await readDrift(folder, { file, text });
      stored.metadata.set(source, drift ? { ...metadata, drift } : metadata);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      stored.problems.push({ source, file, message: error.message });
    }
  }
  return stored;
}

/** The names that have a metadata file, as far as the folder can be listed. */
export async function storedSources(folder: string): Promise<string[]> {
  const namesUnder = async (prefix: string): Promise<string[]> => {
    const files = await readdir(path.join(folder, path.dirname(metadataPath(`${prefix}any`)))).catch(() => []);
    return files.map((file) => path.parse(file)).flatMap(({ name, ext }) => (ext === '.json' ? prefix + name : []));
  };
  return [...(await namesUnder('')), ...(await namesUnder(STAGING_PREFIX))];
}

/** A file that would not change is left alone. */
export async function writeMetadata(folder: string, source: string, metadata: SourceMetadata): Promise<void> {
  const file = path.join(folder, metadataPath(source));
  const text = formatMetadata(metadata);
  const existing = await readText(file);
  if (existing !== undefined) refuseNewer(existing, metadataPath(source));
  // First, so that whoever hears of the new metadata finds its drift.
  await writeDrift(folder, { file, text }, metadata.drift ?? []);
  if (existing?.replaceAll('\r\n', '\n') !== text) await replaceFile(file, text);
}

/** A damaged file may be replaced, but not one that a newer Tidemark wrote. */
function refuseNewer(text: string, file: string): void {
  try {
    parseMetadata(text, file);
  } catch (error) {
    if (error instanceof NewerMetadataFailure) throw error;
  }
}
