import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { SourceMetadata } from '../catalog/metadata';
import { formatMetadata, NewerMetadataFailure, parseMetadata } from '../catalog/metadata-file';
import { Failure, messageOf } from '../protocol/failure';
import { readText } from './read-folder';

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
  return `metadata/${source.replace(UNSAFE, escape)}.json`;
}

/** A source that has no file is in neither list. */
export async function readMetadata(folder: string, sources: Iterable<string>): Promise<StoredMetadata> {
  const stored: StoredMetadata = { metadata: new Map(), problems: [] };
  for (const source of sources) {
    const file = metadataPath(source);
    try {
      const text = await readText(path.join(folder, file));
      if (text !== undefined) stored.metadata.set(source, parseMetadata(text, file));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      stored.problems.push({ source, file, message: error.message });
    }
  }
  return stored;
}

/** The sources that have a metadata file, as far as the folder can be listed. */
export async function storedSources(folder: string): Promise<string[]> {
  const files = await readdir(path.join(folder, path.dirname(metadataPath('any')))).catch(() => []);
  return files.map((file) => path.parse(file)).flatMap(({ name, ext }) => (ext === '.json' ? name : []));
}

/** Readers see the old file or the new one, never a part. A file that would not change is left alone. */
export async function writeMetadata(folder: string, source: string, metadata: SourceMetadata): Promise<void> {
  const file = path.join(folder, metadataPath(source));
  const text = formatMetadata(metadata);
  const existing = await readText(file);
  if (existing?.replaceAll('\r\n', '\n') === text) return;
  if (existing !== undefined) refuseNewer(existing, metadataPath(source));
  try {
    await replaceFile(file, text);
  } catch (cause) {
    throw new Failure(`Can't write ${file} (${messageOf(cause)}). Check the folder's permissions and free space.`, {
      cause,
    });
  }
}

/** A damaged file may be replaced, but not one that a newer Tidemark wrote. */
function refuseNewer(text: string, file: string): void {
  try {
    parseMetadata(text, file);
  } catch (error) {
    if (error instanceof NewerMetadataFailure) throw error;
  }
}

async function replaceFile(file: string, text: string): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  const draft = path.join(path.dirname(file), `.${randomUUID()}.tmp`);
  try {
    await writeFile(draft, text, { flush: true });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}
