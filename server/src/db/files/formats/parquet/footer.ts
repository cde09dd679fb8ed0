import type { FileMetaData } from 'hyparquet';
import { Failure } from '../../../../protocol/failure';
import type { StoredFile } from '../../storage/storage';
import { parquetMetadata } from './hyparquet.js';

const MAX_FOOTER_BYTES = 32 * 2 ** 20;
const TAIL = 64 * 1024;

/** What a file gets wrong, in words that quote none of its values. */
export class Damage extends Error {}

export function damaged(file: StoredFile, where: string, cause: unknown): Failure {
  const detail = cause instanceof Damage ? cause.message : "it can't be decoded";
  return new Failure(`${file.name} is damaged ${where}: ${detail}. Export or copy it again.`, { cause });
}

export function encrypted(file: StoredFile): Failure {
  return new Failure(`${file.name} is encrypted, which Tidemark can't read. Export it without encryption.`);
}

export async function readRange(file: StoredFile, start: number, end: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  if (end > start) for await (const chunk of file.read({ start, end })) chunks.push(chunk);
  await file.refuseChanged();
  return Buffer.concat(chunks);
}

export async function readFooter(file: StoredFile): Promise<FileMetaData> {
  let tail = await readRange(file, Math.max(file.size - TAIL, 0), file.size);
  const magic = tail.subarray(-4).toString('latin1');
  if (magic === 'PARE') throw encrypted(file);
  if (magic !== 'PAR1' || tail.length < 12) {
    throw new Failure(
      `${file.name} is cut short, or is not a Parquet file: it has no footer. Wait until it is whole, or export it again.`,
    );
  }
  const length = tail.readUInt32LE(tail.length - 8) + 8;
  if (length > file.size) throw damaged(file, 'in its footer', new Damage('that is longer than the file'));
  if (length > MAX_FOOTER_BYTES) {
    throw new Failure(
      `${file.name} has a footer of more than ${MAX_FOOTER_BYTES / 2 ** 20} MB, which is the limit. ` +
        'Write it with larger row groups, or as several files.',
    );
  }
  if (length > tail.length) tail = await readRange(file, file.size - length, file.size);
  try {
    const footer = parquetMetadata(tail, { geoparquet: false });
    const counts = footer.row_groups.map((group) => group.num_rows);
    if (counts.some((count) => count < 0n) || counts.reduce((sum, count) => sum + count, 0n) !== footer.num_rows)
      throw new Damage('its counts of rows disagree');
    return footer;
  } catch (cause) {
    throw damaged(file, 'in its footer', cause);
  }
}
