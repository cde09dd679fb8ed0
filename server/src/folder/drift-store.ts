/** What the last extraction found changed. It is kept out of version control, where the metadata's diff says as much. */
import { createHash } from 'node:crypto';
import path from 'node:path';
import type { Drift } from '../catalog/metadata/metadata';
import { readText } from './read-folder';
import { replaceFile } from './replace-file';

export const DRIFT_FOLDER = ['.tidemark', '.drift'] as const;

/** The metadata file that the changes led to. */
interface MetadataFile {
  file: string;
  text: string;
}

export async function writeDrift(folder: string, metadata: MetadataFile, changes: Drift[]): Promise<void> {
  const file = driftFile(folder, metadata);
  if (changes.length === 0) return replaceFile(file, undefined);
  const ignoreFile = path.join(folder, DRIFT_FOLDER[0], '.gitignore');
  if ((await readText(ignoreFile)) === undefined) await replaceFile(ignoreFile, '*\n');
  await replaceFile(file, JSON.stringify({ seal: seal(metadata, changes), changes }));
}

/** The record only explains, so one that is damaged or belongs to other metadata, as after a checkout, counts as none. */
export async function readDrift(folder: string, metadata: MetadataFile): Promise<Drift[] | undefined> {
  try {
    const text = await readText(driftFile(folder, metadata));
    if (text === undefined) return undefined;
    const record = JSON.parse(text) as { seal: string; changes: Drift[] };
    return record.seal === seal(metadata, record.changes) ? record.changes : undefined;
  } catch {
    return undefined;
  }
}

function driftFile(folder: string, { file }: MetadataFile): string {
  return path.join(folder, ...DRIFT_FOLDER, file.slice(file.lastIndexOf('metadata/') + 'metadata/'.length));
}

function seal({ text }: MetadataFile, changes: Drift[]): string {
  return createHash('sha256').update(text.replaceAll('\r\n', '\n')).update(JSON.stringify(changes)).digest('hex');
}
